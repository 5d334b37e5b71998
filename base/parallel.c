#include "base/parallel.h"

#include "base/arith.h"

#include <locale.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 256, STACK_BYTES = 8 << 20 };

typedef struct {
    _Atomic int64_t next;
    int64_t count;
    void (*task)(void *context, int64_t index);
    void *context;
    locale_t locale;
} Work;

static void *take_tasks(void *argument) {
    Work *work = argument;
    uselocale(work->locale);
    for (int64_t index = work->next++; index < work->count; index = work->next++)
        work->task(work->context, index);
    return NULL;
}

int parallel_processors(void) {
    return (int)clamp64(sysconf(_SC_NPROCESSORS_ONLN), 1, MOST_THREADS);
}

void parallel_for(int jobs, int64_t count, void (*task)(void *context, int64_t index), void *context) {
    Work work = {.count = count, .task = task, .context = context, .locale = uselocale((locale_t)0)};
    const int64_t wanted = min64(min64(jobs > 0 ? jobs : parallel_processors(), MOST_THREADS), count);
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES); /* some systems give a thread only 128 KiB */
    int started = 0;
    while (started + 1 < wanted && pthread_create(&threads[started], &attributes, take_tasks, &work) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    take_tasks(&work);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
}

bool monitor_stopped(const Monitor *monitor) {
    return monitor && monitor->stop && atomic_load_explicit(monitor->stop, memory_order_relaxed);
}

void monitor_progress(const Monitor *monitor, const char *activity, double fraction_done) {
    if (monitor && monitor->progress)
        monitor->progress(monitor->context, activity, fraction_done);
}

double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
