/* A stand-in for hthreads on POSIX threads, as unkind as the chip may be.
 *
 * A transfer spoils its target as it starts and copies only when it is waited for, so a missing wait, drain
 * or barrier shows in the product. Memory starts as NaNs. Clusters run one after another, since they share
 * the kernel's GSM arrays here. Like the library that it stands for, it keeps its state in globals. */
#include "compiler/m3000.h"
#include "hthread_device.h"
#include "hthread_host.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CLUSTERS = 4, CORES = 24, CHANNELS = 16, ARGUMENTS = 6, NAN_BYTE = 0xff };
enum { AM_BYTES = 768 << 10, SM_BYTES = 64 << 10 };

typedef struct {
    char *from, *to;
    unsigned long rows;
    unsigned bytes;
    long from_pitch, to_pitch;
    int receivers; /* cores from this one on */
    bool is_busy;
} Transfer;

typedef struct {
    _Alignas(STAND_IN_VECTOR_BYTES) char am[AM_BYTES];
    char sm[SM_BYTES];
    unsigned am_used, sm_used;
    Transfer transfers[CHANNELS];
    pthread_t thread;
} Core;

typedef struct {
    int threads;
    uint64_t arguments[ARGUMENTS];
} Group;

void tilesim_kernel(long cluster, long barrier, void *a, void *b, void *c, void *zeroes);

static Core cores[CORES];
static Group groups[CLUSTERS];
static const Group *running;
static pthread_barrier_t meeting;
static _Thread_local Core *self;

static void require(bool holds, const char *rule) {
    if (!holds) {
        fprintf(stderr, "hthreads: %s\n", rule);
        abort();
    }
}

int get_thread_id(void) {
    return (int)(self - cores);
}

void group_barrier(unsigned id) {
    require(id == running->arguments[1], "a barrier must be the one that the host created");
    pthread_barrier_wait(&meeting);
}

void dsp_abort(unsigned code) {
    require(code == 0, "the kernel gave up");
}

static void *allocate(char *memory, unsigned *used, unsigned capacity, unsigned bytes) {
    if (bytes > capacity - *used)
        return NULL;
    *used += bytes;
    return memset(memory + *used - bytes, NAN_BYTE, bytes);
}

/* All cores allocate together, so that none spoils a broadcast that has already arrived. */
void *vector_malloc(unsigned bytes) {
    void *block = allocate(self->am, &self->am_used, AM_BYTES, bytes);
    pthread_barrier_wait(&meeting);
    return block;
}

void *scalar_malloc(unsigned bytes) {
    void *block = allocate(self->sm, &self->sm_used, SM_BYTES, bytes);
    pthread_barrier_wait(&meeting);
    return block;
}

static bool lies_in(const void *at, const char *memory, size_t bytes) {
    return (uintptr_t)at - (uintptr_t)memory < bytes;
}

int vector_free(void *block) {
    require(lies_in(block, self->am, self->am_used), "only allocated AM can be freed");
    self->am_used = (unsigned)((char *)block - self->am);
    return 0;
}

int scalar_free(void *block) {
    require(lies_in(block, self->sm, self->sm_used), "only allocated SM can be freed");
    self->sm_used = (unsigned)((char *)block - self->sm);
    return 0;
}

void *stand_in_vector(void *at) {
    require((uintptr_t)at % STAND_IN_VECTOR_BYTES == 0 && lies_in(at, self->am, self->am_used),
            "a vector must be aligned, and in allocated AM");
    return at;
}

static void fill_target(const Transfer *transfer, bool with_data) {
    for (int receiver = 0; receiver < transfer->receivers; receiver++) {
        for (unsigned long row = 0; row < transfer->rows; row++) {
            char *to = transfer->to + receiver * sizeof(Core) + row * transfer->to_pitch;
            if (with_data)
                memcpy(to, transfer->from + row * transfer->from_pitch, transfer->bytes);
            else
                memset(to, NAN_BYTE, transfer->bytes);
        }
    }
}

static unsigned start(Transfer transfer, unsigned long to_rows, unsigned to_bytes) {
    require(transfer.rows == to_rows && transfer.bytes == to_bytes && to_rows > 0 && to_bytes > 0,
            "the two sides of a transfer must have one shape, and not an empty one");
    require(!lies_in(transfer.from, (char *)cores, sizeof cores) ||
                !lies_in(transfer.to, (char *)cores, sizeof cores),
            "DMA cannot copy between cores' own memories");
    unsigned channel = 0;
    while (channel < CHANNELS && self->transfers[channel].is_busy)
        channel++;
    require(channel < CHANNELS, "a transfer needs a free channel");
    self->transfers[channel] = transfer;
    fill_target(&transfer, false);
    return channel;
}

unsigned dma_p2p(void *from, unsigned long from_rows, unsigned from_bytes, int from_gap, void *to,
                 unsigned long to_rows, unsigned to_bytes, int to_gap, bool row_sync, unsigned core_mask) {
    require(!row_sync && core_mask == 0, "rows cannot be synchronised here");
    return start((Transfer){from, to, from_rows, from_bytes, (long)from_bytes + from_gap,
                            (long)to_bytes + to_gap, 1, true},
                 to_rows, to_bytes);
}

unsigned dma_broadcast(void *from, unsigned long from_rows, unsigned from_bytes, int from_gap, void *to,
                       unsigned long to_rows, unsigned to_bytes, int to_gap, unsigned sender,
                       unsigned barrier) {
    require(sender == 0 && barrier == running->arguments[1] && lies_in(to, (char *)self, sizeof *self),
            "core 0 broadcasts to AM or SM");
    const int receivers = self == cores ? running->threads : 0;
    return start((Transfer){from, to, from_rows, from_bytes, (long)from_bytes + from_gap,
                            (long)to_bytes + to_gap, receivers, true},
                 to_rows, to_bytes);
}

void dma_wait(unsigned channel) {
    require(channel < CHANNELS && self->transfers[channel].is_busy, "only a busy channel can be waited for");
    fill_target(&self->transfers[channel], true);
    self->transfers[channel].is_busy = false;
}

int hthread_dev_open(int cluster) {
    return cluster >= 0 && cluster < CLUSTERS ? HT_SUCCESS : -1;
}

int hthread_dev_close(int cluster) {
    return hthread_dev_open(cluster);
}

int hthread_dat_load(int cluster, const char *path) {
    return path ? hthread_dev_open(cluster) : -1;
}

void *hthread_malloc(int cluster, unsigned long bytes, int mode) {
    return hthread_dev_open(cluster) == HT_SUCCESS && mode == HT_MEM_RW ? malloc(bytes) : NULL;
}

void hthread_free(void *block) {
    free(block);
}

int hthread_barrier_create(int cluster) {
    return cluster;
}

void hthread_barrier_destroy(int barrier) {
    require(barrier >= 0, "only a barrier can be destroyed");
}

int hthread_group_create(int cluster, int threads, const char *kernel, int scalars, int pointers,
                         uint64_t *arguments) { // NOLINT(readability-non-const-parameter): as in hthreads
    if (threads > CORES || strcmp(kernel, "tilesim_kernel") != 0 || scalars != 2 ||
        scalars + pointers != ARGUMENTS)
        return -1;
    groups[cluster].threads = threads;
    memcpy(groups[cluster].arguments, arguments, sizeof groups[cluster].arguments);
    return cluster;
}

static void *run_core(void *core) {
    void *pointers[ARGUMENTS - 2];
    memcpy(pointers, running->arguments + 2, sizeof pointers);
    self = core;
    tilesim_kernel((long)running->arguments[0], (long)running->arguments[1], pointers[0], pointers[1],
                   pointers[2], pointers[3]);
    require(self->am_used == 0 && self->sm_used == 0, "a kernel must free what it allocates");
    for (int channel = 0; channel < CHANNELS; channel++)
        require(!self->transfers[channel].is_busy, "a kernel must wait for all its transfers");
    return NULL;
}

int hthread_group_wait(int group) {
    running = &groups[group];
    pthread_barrier_init(&meeting, NULL, (unsigned)running->threads);
    for (int i = 0; i < running->threads; i++)
        require(pthread_create(&cores[i].thread, NULL, run_core, &cores[i]) == 0, "a thread must start");
    for (int i = 0; i < running->threads; i++)
        pthread_join(cores[i].thread, NULL);
    pthread_barrier_destroy(&meeting);
    return HT_SUCCESS;
}

int hthread_group_destroy(int group) {
    return hthread_dev_open(group);
}
