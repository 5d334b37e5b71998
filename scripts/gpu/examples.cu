// The four plain fp32 kernels that the manual's hand-written traces describe. count_examples.py counts them.
//
//     nvcc -O3 -arch=native scripts/gpu/examples.cu -o examples && ./examples softmax 1024 4096 1
//
// The arguments are any number of cases: an example, m, n and k. Each is launched once, on row-major random
// data, and checked on the host.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr int THREADS = 256;
constexpr int LANES = 32;
constexpr int WARPS = THREADS / LANES;
constexpr int SAMPLES = 4096; // elements of a product that are checked

// C = A + B, over `count` float4s.
__global__ void add(const float4 *a, const float4 *b, float4 *c, int count) {
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < count) {
        const float4 x = a[i];
        const float4 y = b[i];
        c[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
    }
}

// B (n by m) is A (m by n) transposed. A block takes a tile of 32 by 32; blocks go along A's rows first.
__global__ void transpose(const float *a, float *b, int m, int n) {
    __shared__ float tile[LANES][LANES + 1];
    const int row = blockIdx.y * LANES;
    const int column = blockIdx.x * LANES;
    const int x = threadIdx.x;
#pragma unroll
    for (int i = 0; i < LANES; i += WARPS)
        if (const int y = threadIdx.y + i; row + y < m && column + x < n)
            tile[y][x] = a[(row + y) * n + column + x];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < LANES; i += WARPS)
        if (const int y = threadIdx.y + i; column + y < n && row + x < m)
            b[(column + y) * m + row + x] = tile[x][y];
}

// Every thread gets the result.
template <typename Function> __device__ float reduce(float value, float *partial, Function function) {
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value = function(value, __shfl_xor_sync(~0U, value, distance));
    if (threadIdx.x % LANES == 0)
        partial[threadIdx.x / LANES] = value;
    __syncthreads();
    value = partial[0];
#pragma unroll
    for (int warp = 1; warp < WARPS; warp++)
        value = function(value, partial[warp]);
    return value;
}

// A block takes a row of `count` float4s, of which a thread holds up to VECTORS.
template <int VECTORS> __global__ void softmax(const float4 *a, float4 *b, int count) {
    __shared__ float partial[2][WARPS];
    const size_t row = size_t(blockIdx.x) * count;
    float4 x[VECTORS];
#pragma unroll
    for (int i = 0; i < VECTORS; i++) {
        const int at = i * THREADS + threadIdx.x;
        x[i] = at < count ? a[row + at] : make_float4(-INFINITY, -INFINITY, -INFINITY, -INFINITY);
    }
    float most = -INFINITY;
#pragma unroll
    for (const float4 &v : x)
        most = fmaxf(most, fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
    most = reduce(most, partial[0], [](float p, float q) { return fmaxf(p, q); });
    float sum = 0;
#pragma unroll
    for (float4 &v : x) {
        v = make_float4(expf(v.x - most), expf(v.y - most), expf(v.z - most), expf(v.w - most));
        sum += v.x + v.y + v.z + v.w;
    }
    sum = reduce(sum, partial[1], [](float p, float q) { return p + q; });
#pragma unroll
    for (int i = 0; i < VECTORS; i++)
        if (const int at = i * THREADS + threadIdx.x; at < count)
            b[row + at] = make_float4(x[i].x / sum, x[i].y / sum, x[i].z / sum, x[i].w / sum);
}

// A block takes 8 rows and 32 columns of C; blocks go along C's rows first.
__global__ void naive_gemm(const float *a, const float *b, float *c, int m, int n, int k) {
    const int row = blockIdx.y * WARPS + threadIdx.y;
    const int column = blockIdx.x * LANES + threadIdx.x;
    if (row >= m || column >= n)
        return;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
}

void require(bool holds, const char *otherwise) {
    if (!holds) {
        std::fprintf(stderr, "examples: %s\n", otherwise);
        std::exit(2);
    }
}

void check(cudaError_t status) {
    require(status == cudaSuccess, cudaGetErrorString(status));
}

void expect(double value, double right, double tolerance) {
    require(std::fabs(value - right) <= tolerance, "a result is wrong");
}

int pieces(int count, int each) {
    return (count + each - 1) / each;
}

// Random numbers, the same on the host and on the card.
struct Matrix {
    std::vector<float> host;
    float *device = nullptr;

    Matrix(int rows, int columns, unsigned seed) : host(size_t(rows) * columns) {
        std::minstd_rand random(seed);
        for (float &value : host)
            value = float(random()) / float(random.max() / 2) - 1;
        check(cudaMalloc(&device, host.size() * sizeof(float)));
        check(cudaMemcpy(device, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice));
    }
    Matrix(const Matrix &) = delete;
    ~Matrix() { cudaFree(device); }

    float4 *vectors() const { return reinterpret_cast<float4 *>(device); }
    void fetch() {
        check(cudaGetLastError());
        check(cudaMemcpy(host.data(), device, host.size() * sizeof(float), cudaMemcpyDeviceToHost));
    }
};

void run_add(int m, int n) {
    require(m * n % 4 == 0, "add takes a multiple of 4 elements");
    Matrix a(m, n, 1), b(m, n, 2), c(m, n, 3);
    add<<<pieces(m * n / 4, THREADS), THREADS>>>(a.vectors(), b.vectors(), c.vectors(), m * n / 4);
    c.fetch();
    for (int i = 0; i < m * n; i++)
        expect(c.host[i], a.host[i] + b.host[i], 0);
}

void run_transpose(int m, int n) {
    Matrix a(m, n, 1), b(n, m, 2);
    transpose<<<dim3(pieces(n, LANES), pieces(m, LANES)), dim3(LANES, WARPS)>>>(a.device, b.device, m, n);
    b.fetch();
    for (int i = 0; i < m * n; i++)
        expect(b.host[i % n * m + i / n], a.host[i], 0);
}

void run_softmax(int m, int n) {
    constexpr decltype(&softmax<1>) kernels[] = {softmax<1>, softmax<2>, softmax<3>, softmax<4>,
                                                 softmax<5>, softmax<6>, softmax<7>, softmax<8>};
    require(n % 4 == 0 && n <= 8 * 4 * THREADS, "softmax takes rows of a multiple of 4, up to 8192");
    Matrix a(m, n, 1), b(m, n, 2);
    kernels[pieces(n / 4, THREADS) - 1]<<<m, THREADS>>>(a.vectors(), b.vectors(), n / 4);
    b.fetch();
    for (int row = 0; row < m * n; row += n) {
        double sum = 0;
        for (int i = row; i < row + n; i++)
            sum += std::exp(a.host[i]);
        for (int i = row; i < row + n; i++)
            expect(b.host[i] * sum, std::exp(a.host[i]), 1e-4);
    }
}

void run_naive_gemm(int m, int n, int k) {
    Matrix a(m, k, 1), b(k, n, 2), c(m, n, 3);
    naive_gemm<<<dim3(pieces(n, LANES), pieces(m, WARPS)), dim3(LANES, WARPS)>>>(a.device, b.device, c.device, m, n, k);
    c.fetch();
    std::minstd_rand random(4);
    for (int sample = 0; sample < SAMPLES; sample++) {
        const int at = sample == 0 ? m * n - 1 : int(random() % (m * n));
        double sum = 0;
        for (int i = 0; i < k; i++)
            sum += double(a.host[at / n * k + i]) * b.host[i * n + at % n];
        expect(c.host[at], sum, 1e-6 * k);
    }
}

} // namespace

int main(int argc, char **argv) {
    require(argc > 1 && argc % 4 == 1, "usage: examples {add|transpose|softmax|naive_gemm} M N K ...");
    for (char **word = argv + 1; *word; word += 4) {
        const std::string example = word[0];
        const int m = std::atoi(word[1]), n = std::atoi(word[2]), k = std::atoi(word[3]);
        require(std::min({m, n, k}) > 0 && std::max({1.0 * m * n, 1.0 * m * k, 1.0 * k * n}) <= 1 << 30,
                "a matrix must have from 1 to 2^30 elements");
        if (example == "add")
            run_add(m, n);
        else if (example == "transpose")
            run_transpose(m, n);
        else if (example == "softmax")
            run_softmax(m, n);
        else if (example == "naive_gemm")
            run_naive_gemm(m, n, k);
        else
            require(false, "the examples are add, transpose, softmax and naive_gemm");
    }
}
