/* Timers in a binary heap, by time and then by number, so that ties always break the same way. */
#ifndef SIM_TIMERS_H
#define SIM_TIMERS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t at_cycles;
    int id;
} Timer;

/* Each number has at most one timer, so the owner can size `heap` once. */
typedef struct {
    int count;
    Timer *heap;
} Timers;

static inline bool timer_precedes(Timer a, Timer b) {
    return a.at_cycles < b.at_cycles || (a.at_cycles == b.at_cycles && a.id < b.id);
}

static inline void timers_push(Timers *timers, Timer timer) {
    int at = timers->count++;
    for (; at > 0 && timer_precedes(timer, timers->heap[(at - 1) / 2]); at = (at - 1) / 2)
        timers->heap[at] = timers->heap[(at - 1) / 2];
    timers->heap[at] = timer;
}

static inline int timers_pop(Timers *timers) {
    Timer *heap = timers->heap;
    const int id = heap[0].id;
    const Timer last = heap[--timers->count];
    int at = 0;
    for (int child = 1; child < timers->count; at = child, child = 2 * child + 1) {
        child += child + 1 < timers->count && timer_precedes(heap[child + 1], heap[child]);
        if (!timer_precedes(heap[child], last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return id;
}

/* Restores the order after times were changed in place. */
static inline void timers_reorder(Timers *timers) {
    const int count = timers->count;
    for (timers->count = 0; timers->count < count;)
        timers_push(timers, timers->heap[timers->count]);
}

#endif
