/* What the SimGrid engine and its helper program say to each other over a stream socket.
 *
 *   helper: SIMGRID_PROTOCOL, as an int64_t
 *   engine: WireNetwork, a double a link, a Route a route
 *   then, for each advance:
 *     engine: WireRequest, a WireFlow for each new flow
 *     helper: WireReply, an int for each flow that ended
 *
 * The helper leaves when the socket closes. */
#ifndef SIM_SIMGRID_PROTOCOL_H
#define SIM_SIMGRID_PROTOCOL_H

#include "sim/platform.h"

#include <errno.h>
#include <sys/socket.h>

/* Changes with any of the layouts below. */
#define SIMGRID_PROTOCOL (INT64_C(0x74696c6501000000) + (int64_t)sizeof(Route))

typedef struct {
    int link_count, route_count, most_flows;
} WireNetwork;

typedef struct {
    int64_t bytes, flow, route, weight;
} WireFlow;

typedef struct {
    int64_t now_cycles; /* when the flows start: later than the last reply only if nothing was under way */
    int64_t deadline_cycles, count;
    WireFlow flows[];
} WireRequest;

typedef struct {
    int64_t now_cycles, count;
    int flows[];
} WireReply;

/* All three return false once the other side has gone. */
static inline bool wire_send(int socket, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        const ssize_t sent = send(socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

/* Goes on from `*have` bytes to at least `least`, taking whatever has come up to `most`. That lets a message
 * arrive in one system call although its length is in its head. */
static inline bool wire_fill(int socket, void *bytes, size_t *have, size_t least, size_t most) {
    if (least > most)
        return false;
    while (*have < least) {
        const ssize_t got = recv(socket, (char *)bytes + *have, most - *have, 0);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        *have += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static inline bool wire_receive(int socket, void *bytes, size_t length) {
    size_t have = 0;
    return wire_fill(socket, bytes, &have, length, length);
}

static inline size_t wire_request_bytes(int64_t count) {
    return sizeof(WireRequest) + (size_t)count * sizeof(WireFlow);
}

static inline size_t wire_reply_bytes(int64_t count) {
    return sizeof(WireReply) + (size_t)count * sizeof(int);
}

#endif
