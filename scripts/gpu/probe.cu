// Measures an NVIDIA card's memory system and prints the results as lines of a machine file.
//
//     nvcc -O3 -arch=native scripts/gpu/probe.cu -o probe && ./probe >> my-card.yaml
//
// tilesim itself does not need this, or CUDA. Times come from events around long kernels, best of five.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

namespace {

constexpr size_t MIB = 1 << 20;
constexpr int THREADS = 1024;
constexpr int LINE_WORDS = 32;
constexpr int REPEATS = 4096;

enum class Access { read, write, add };

// Each round starts at another place, so that no SM keeps to the slices of L2 next to it.
template <Access access> __global__ void stream(float4 *data, size_t count, int rounds, float *sink) {
    const size_t threads = size_t(gridDim.x) * blockDim.x;
    float sum = 0;
    for (int round = 0; round < rounds; round++) {
        const size_t first = size_t((blockIdx.x + round * 5) % gridDim.x) * blockDim.x + threadIdx.x;
#pragma unroll 8
        for (size_t i = first; i < count; i += threads) {
            if constexpr (access == Access::read) {
                const float4 value = __ldcg(data + i);
                sum += value.x + value.y + value.z + value.w;
            } else if constexpr (access == Access::write) {
                __stcg(data + i, make_float4(round, 1, 2, 3));
            } else {
#if __CUDA_ARCH__ >= 900
                atomicAdd(data + i, make_float4(1, 1, 1, 1));
#else
                for (int part = 0; part < 4; part++)
                    atomicAdd(reinterpret_cast<float *>(data) + part * count + i, 1.0F);
#endif
            }
        }
    }
    if (sum == 0.1234F)
        *sink = sum;
}

__global__ void follow(const unsigned *next, int hops, long long *cycles) {
    const long long start = clock64();
    unsigned at = 0;
    for (int hop = 0; hop < hops; hop++)
        at = __ldcg(next + at);
    cycles[1] = at;
    cycles[0] = clock64() - start;
}

__global__ void meet(long long *cycles) {
    const long long start = clock64();
#pragma unroll 16
    for (int i = 0; i < REPEATS; i++)
        __syncthreads();
    *cycles = clock64() - start;
}

void check(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "probe: %s\n", cudaGetErrorString(status));
        std::exit(2);
    }
}

void print(const char *key, double value, const char *source) {
    std::printf("%s: {value: %.10g, origin: measured, source: \"%s\"}\n", key, std::round(value), source);
}

template <Access access> double gb_per_s(float4 *data, size_t bytes, int rounds, int blocks) {
    cudaEvent_t start;
    cudaEvent_t end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    float best_ms = 1e9;
    for (int attempt = 0; attempt < 5; attempt++) {
        float ms = 0;
        check(cudaEventRecord(start));
        stream<access><<<blocks, THREADS>>>(data, bytes / sizeof *data, rounds, &data->x);
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&ms, start, end));
        best_ms = std::min(best_ms, ms);
    }
    return double(bytes) * rounds / best_ms / 1e6;
}

double read_cycles(const long long *on_device) {
    long long cycles = 0;
    check(cudaMemcpy(&cycles, on_device, sizeof cycles, cudaMemcpyDeviceToHost));
    return double(cycles);
}

// One chain through random lines is followed twice: first from main memory, then from L2.
void print_miss_latency(float4 *data, size_t bytes, int blocks, double clock_ghz, long long *cycles) {
    std::vector<unsigned> lines(REPEATS);
    std::iota(lines.begin(), lines.end(), 0);
    std::shuffle(lines.begin(), lines.end(), std::mt19937(1));
    std::vector<unsigned> next(lines.size() * LINE_WORDS);
    for (size_t i = 0; i < lines.size(); i++)
        next[lines[i] * LINE_WORDS] = lines[(i + 1) % lines.size()] * LINE_WORDS;
    check(cudaMemcpy(data, next.data(), next.size() * sizeof next[0], cudaMemcpyHostToDevice));
    gb_per_s<Access::read>(data + bytes / 2 / sizeof *data, bytes / 2, 1, blocks);
    double ns[2];
    for (double &one : ns) {
        follow<<<1, 1>>>(reinterpret_cast<unsigned *>(data), REPEATS, cycles);
        one = read_cycles(cycles) / REPEATS / clock_ghz;
    }
    print("l2.latency_ns", ns[1], "a chain of loads");
    print("dram.latency_ns", ns[0] - ns[1], "a chain of loads");
}

} // namespace

int main() {
    cudaDeviceProp card;
    int clock_khz = 0;
    check(cudaGetDeviceProperties(&card, 0));
    check(cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, 0));
    const double clock_ghz = clock_khz / 1e6;
    const int blocks = 2 * card.multiProcessorCount;
    const size_t large = std::min(2048 * MIB, card.totalGlobalMem / 4);
    const size_t cached = std::min(8 * MIB, size_t(card.l2CacheSize) / 4);
    float4 *data = nullptr;
    long long *cycles = nullptr;
    check(cudaMalloc(&data, large));
    check(cudaMalloc(&cycles, 2 * sizeof *cycles));
    check(cudaMemset(data, 0, large));

    print("dram.gb_per_s", gb_per_s<Access::read>(data, large, 4, blocks), "reading far more than L2 holds");
    print("l2.gb_per_s", gb_per_s<Access::read>(data, cached, 200, blocks), "reading what L2 holds");
    print("l2.write_gb_per_s", gb_per_s<Access::write>(data, cached, 200, blocks), "writing what L2 holds");
    print("l2.atomic_gb_per_s", gb_per_s<Access::add>(data, cached, 200, blocks), "adding to what L2 holds");
    print("port.store_bytes_per_cycle", gb_per_s<Access::write>(data, cached, 20, 1) / clock_ghz, "one SM writing");
    print_miss_latency(data, large, blocks, clock_ghz, cycles);
    meet<<<1, 256>>>(cycles);
    print("barrier_cycles", read_cycles(cycles) / REPEATS, "eight warps meeting over and over");
    check(cudaFree(data));
    check(cudaFree(cycles));
}
