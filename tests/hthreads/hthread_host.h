/* The stand-in's host side: the calls of hthreads that exported launchers use. */
#ifndef STAND_IN_HTHREAD_HOST_H
#define STAND_IN_HTHREAD_HOST_H

#include <stdint.h>

enum { HT_SUCCESS, HT_MEM_RW };

int hthread_dev_open(int cluster);
int hthread_dev_close(int cluster);
int hthread_dat_load(int cluster, const char *path);

void *hthread_malloc(int cluster, unsigned long bytes, int mode);
void hthread_free(void *block);
int hthread_barrier_create(int cluster);
void hthread_barrier_destroy(int barrier);

int hthread_group_create(int cluster, int threads, const char *kernel, int scalars, int pointers,
                         uint64_t *arguments);
int hthread_group_wait(int group);
int hthread_group_destroy(int group);

#endif
