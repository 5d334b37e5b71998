/* The reference engine. SimGrid allows one platform a process, is not thread-safe and aborts on errors, so
 * each engine has a helper program to itself (sim/simgrid/helper/), and this file only carries messages. */
#include "sim/engine.h"
#include "base/libexec.h"
#include "sim/simgrid/protocol.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { STATUS_CANNOT_LOAD = 127 };

typedef struct {
    Engine engine;
    int socket;   /* -1 before it is open */
    pid_t helper; /* 0 when there is none to wait for */
    int most_flows;
    int64_t flows_under_way;
    WireRequest *request; /* collects the flows that start before the next advance */
    WireReply *reply;
} Simgrid;

/* The helper leaves at the end of its input. Returns its wait status. */
static int dismiss_helper(Simgrid *self) {
    int status = 0;
    if (self->helper) {
        shutdown(self->socket, SHUT_RDWR);
        while (waitpid(self->helper, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    self->helper = 0;
    return status;
}

static bool helper_lost(Simgrid *self, Error *error) {
    const int status = dismiss_helper(self);
    if (WIFSIGNALED(status))
        return error_set(error, ERROR_SYSTEM,
                         "the SimGrid helper was ended by signal %d; the native engine does without it",
                         WTERMSIG(status));
    if (WEXITSTATUS(status) == STATUS_CANNOT_LOAD)
        return error_set(error, ERROR_SYSTEM, "the SimGrid helper cannot start: is libsimgrid installed?");
    return error_set(error, ERROR_SYSTEM,
                     "the SimGrid helper stopped with status %d; the native engine does without it",
                     WEXITSTATUS(status));
}

/* The helper gets a process group of its own, out of reach of the terminal's Ctrl-C, and nowhere to print. */
static int spawn_on_socket(char *path, int socket, pid_t *helper) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char *const arguments[] = {path, NULL};
    int failure = posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    for (int output = STDOUT_FILENO; !failure && output <= STDERR_FILENO; output++)
        failure = posix_spawn_file_actions_addopen(&files, output, "/dev/null", O_WRONLY, 0);
    if (!failure)
        failure = posix_spawn(helper, path, &files, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static bool start_helper(Simgrid *self, Error *error) {
    char path[LIBEXEC_PATH_BYTES];
    if (!libexec_find("tilesim-simgrid", path, error))
        return error_prefix(error, "the SimGrid helper is missing: ");
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_set(error, ERROR_SYSTEM, "cannot connect to the SimGrid helper: %s", strerror(errno));
    self->socket = sockets[0];
    pid_t helper = 0;
    const int failure = spawn_on_socket(path, sockets[1], &helper);
    close(sockets[1]);
    if (failure)
        return error_set(error, ERROR_SYSTEM, "cannot start %s: %s", path, strerror(failure));
    self->helper = helper;

    int64_t protocol = 0;
    if (!wire_receive(self->socket, &protocol, sizeof protocol))
        return helper_lost(self, error);
    return protocol == SIMGRID_PROTOCOL ||
           error_set(error, ERROR_SYSTEM, "%s belongs to another version of tilesim", path);
}

/* SimGrid would take a rate of 0 as unlimited. */
static bool check_rates(const Network *network, Error *error) {
    for (int link = 0; link < network->link_count; link++)
        if (!(network->bytes_per_cycle[link] > 0) || isinf(network->bytes_per_cycle[link]))
            return error_set(error, ERROR_INPUT, "link %d carries %g bytes a cycle; it needs a rate above 0",
                             link, network->bytes_per_cycle[link]);
    return true;
}

static bool send_network(Simgrid *self, const Network *network, Error *error) {
    const WireNetwork sizes = {network->link_count, network->route_count, network->most_flows};
    return (wire_send(self->socket, &sizes, sizeof sizes) &&
            wire_send(self->socket, network->bytes_per_cycle, (size_t)sizes.link_count * sizeof(double)) &&
            wire_send(self->socket, network->routes, (size_t)sizes.route_count * sizeof(Route))) ||
           helper_lost(self, error);
}

static void start(Engine *engine, int flow, int route, int64_t bytes, int weight) {
    Simgrid *self = (Simgrid *)engine;
    self->request->flows[self->request->count++] = (WireFlow){bytes, flow, route, weight};
    self->flows_under_way++;
}

static bool exchange(Simgrid *self) {
    const size_t room = wire_reply_bytes(self->most_flows);
    size_t have = 0;
    return wire_send(self->socket, self->request, wire_request_bytes(self->request->count)) &&
           wire_fill(self->socket, self->reply, &have, sizeof(WireReply), room) &&
           wire_fill(self->socket, self->reply, &have, wire_reply_bytes(self->reply->count), room);
}

static bool advance(Engine *engine, int64_t deadline_cycles, Ended *ended, Error *error) {
    Simgrid *self = (Simgrid *)engine;
    *ended = (Ended){.now_cycles = deadline_cycles, .flows = self->reply->flows};
    if (self->flows_under_way > 0) {
        self->request->deadline_cycles = deadline_cycles;
        if (!exchange(self))
            return helper_lost(self, error);
        ended->now_cycles = self->reply->now_cycles;
        ended->count = (int)self->reply->count;
    }
    self->flows_under_way -= ended->count;
    self->request->now_cycles = ended->now_cycles;
    self->request->count = 0;
    return true;
}

static void destroy(Engine *engine) {
    Simgrid *self = (Simgrid *)engine;
    dismiss_helper(self);
    if (self->socket >= 0)
        close(self->socket);
    free(self->request);
    free(self->reply);
    free(self);
}

Engine *simgrid_engine_create(const Network *network, Error *error) {
    Simgrid *self = malloc(sizeof *self);
    if (!self) {
        error_out_of_memory(error);
        return NULL;
    }
    *self = (Simgrid){
        .engine = {.start = start, .advance = advance, .destroy = destroy},
        .socket = -1,
        .most_flows = network->most_flows,
        .request = calloc(1, wire_request_bytes(network->most_flows)),
        .reply = calloc(1, wire_reply_bytes(network->most_flows)),
    };
    if (!self->request || !self->reply)
        error_out_of_memory(error);
    else if (check_rates(network, error) && start_helper(self, error) && send_network(self, network, error))
        return &self->engine;
    destroy(&self->engine);
    return NULL;
}
