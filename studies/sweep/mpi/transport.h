/* All that a sweep asks of MPI. It lives in a module that is loaded only under a launcher, so that the
 * program neither needs MPI nor pays for loading it. Use one thread at a time; a failure ends the whole job.
 */
#ifndef STUDIES_SWEEP_MPI_TRANSPORT_H
#define STUDIES_SWEEP_MPI_TRANSPORT_H

#include <stdbool.h>

#define TRANSPORT_SYMBOL "tilesim_transport_1"

typedef struct {
    bool (*open)(int *rank, int *rank_count);
    void (*send)(int rank, const void *bytes, int length);
    /* Waits for a message from any rank, and returns that rank. */
    int (*receive)(void *bytes, int most_bytes);
    void (*close)(void);
} Transport;

#endif
