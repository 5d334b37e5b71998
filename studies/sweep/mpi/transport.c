#include "studies/sweep/mpi/transport.h"

#include <mpi.h>
#include <stddef.h>
#include <time.h>

enum { TAG = 0, SHORTEST_NAP_NS = 10000, LONGEST_NAP_NS = 2000000 };

static bool open_world(int *rank, int *rank_count) {
    int threading = 0;
    return MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading) == MPI_SUCCESS &&
           threading >= MPI_THREAD_SERIALIZED && MPI_Comm_rank(MPI_COMM_WORLD, rank) == MPI_SUCCESS &&
           MPI_Comm_size(MPI_COMM_WORLD, rank_count) == MPI_SUCCESS;
}

static void send_to(int rank, const void *bytes, int length) {
    MPI_Send(bytes, length, MPI_BYTE, rank, TAG, MPI_COMM_WORLD);
}

/* Naps between looks, because MPI_Recv spins and would take a processor from the simulations. */
static int receive_from_any(void *bytes, int most_bytes) {
    MPI_Status status;
    for (long nap_ns = SHORTEST_NAP_NS;; nap_ns += nap_ns < LONGEST_NAP_NS ? nap_ns / 2 : 0) {
        int arrived = 0;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &arrived, &status);
        if (arrived)
            break;
        nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
    }
    MPI_Recv(bytes, most_bytes, MPI_BYTE, status.MPI_SOURCE, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return status.MPI_SOURCE;
}

static void close_world(void) {
    MPI_Finalize();
}

__attribute__((visibility("default")))
const Transport tilesim_transport_1 = {open_world, send_to, receive_from_any, close_world};
