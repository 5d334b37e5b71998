#define _GNU_SOURCE /* NOLINT: memfd_create */
#include "sim/simgrid/helper/topology.h"

#include "base/arith.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Links are this much faster, so that rounding cannot push a flow that ends on a cycle into the next. */
#define RATE_MARGIN (1 + 1e-10)

static void start_simgrid(void) {
    char *arguments[] = {
        "tilesim-simgrid",
        /* Plain max-min fairness, with none of TCP's effects. */
        "--cfg=network/model:CM02",
        "--cfg=network/crosstraffic:0",
        "--cfg=network/TCP-gamma:1e300",
        /* The default, lazy update is wrong when a flow meets two bottlenecks. */
        "--cfg=network/optim:Full",
        /* There is an actor for each flow under way. In KiB; guard pages would run out of mappings. */
        "--cfg=contexts/stack-size:64",
        "--cfg=contexts/guard-size:0",
        "--log=root.thresh:critical",
        NULL,
    };
    int count = COUNT_OF(arguments) - 1;
    simgrid_init(&count, arguments);
}

/* Links have no latency, since SimGrid would weight the shares by it. Routes pair sources with sinks in a
 * square, because the routing table grows as the square of the hosts. */
static void write_platform(const Network *network, int side, FILE *xml) {
    fputs("<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>\n"
          "<platform version='4.1'>\n<zone id='chip' routing='Full'>\n",
          xml);
    for (int host = 0; host < 2 * side; host++)
        fprintf(xml, "<host id='host%d' speed='1f'/>\n", host);
    for (int link = 0; link < network->link_count; link++)
        fprintf(xml, "<link id='link%d' bandwidth='%.17gBps' latency='0s'/>\n", link,
                network->bytes_per_cycle[link] * RATE_MARGIN);
    for (int index = 0; index < network->route_count; index++) {
        const Route *route = &network->routes[index];
        if (route->link_count == 0)
            continue;
        fprintf(xml, "<route src='host%d' dst='host%d' symmetrical='NO'>", index / side, side + index % side);
        for (int i = 0; i < route->link_count; i++)
            fprintf(xml, "<link_ctn id='link%d'/>", route->links[i]);
        fputs("</route>\n", xml);
    }
    fputs("</zone>\n</platform>\n", xml);
}

static bool load_through(int file, const char *path, const Network *network, int side) {
    FILE *xml = fdopen(file, "w");
    if (!xml)
        return false;
    write_platform(network, side, xml);
    const bool written = fflush(xml) == 0;
    if (written)
        simgrid_load_platform(path);
    fclose(xml);
    return written;
}

/* SimGrid's C interface reads platforms only from files. Linux can name one that is in memory, which needs no
 * disk and cannot be left behind; elsewhere, or without /proc, a temporary file does. */
static bool load_platform(const Network *network, int side) {
    char path[PATH_MAX];
#ifdef MFD_CLOEXEC
    const int in_memory = memfd_create("platform.xml", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", in_memory);
    if (access(path, R_OK) == 0)
        return load_through(in_memory, path, network, side);
#endif
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/tilesim-XXXXXX", folder && *folder ? folder : "/tmp");
    const int on_disk = mkstemp(path);
    if (on_disk < 0)
        return false;
    const bool loaded = load_through(on_disk, path, network, side);
    unlink(path);
    return loaded;
}

bool topology_load(const Network *network, Topology *topology) {
    start_simgrid();
    topology->side = (int)sqrt(network->route_count) + 1;
    topology->hosts = calloc(2 * (size_t)topology->side, sizeof(sg_host_t));
    if (!topology->hosts || !load_platform(network, topology->side))
        return false;
    for (int host = 0; host < 2 * topology->side; host++) {
        char name[24];
        snprintf(name, sizeof name, "host%d", host);
        topology->hosts[host] = sg_host_by_name(name);
    }
    return true;
}

void topology_send(const Topology *topology, int route, int64_t bytes) {
    const int side = topology->side;
    sg_host_sendto(topology->hosts[route / side], topology->hosts[side + route % side], (double)bytes);
}
