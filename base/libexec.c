#define _GNU_SOURCE /* NOLINT: dladdr */
#include "base/libexec.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FOLDERS_UP = 2 }; /* from PREFIX/lib/x86_64-linux-gnu */

static const char folder[] = "libexec/tilesim";

static bool exists_in(const char *parent, const char *child, const char *name, char *path) {
    const int length = snprintf(path, LIBEXEC_PATH_BYTES, "%s/%s/%s", parent, child, name);
    return length < LIBEXEC_PATH_BYTES && access(path, R_OK) == 0;
}

static bool find_near(const char *file, const char *name, char *path) {
    char *place = realpath(file, NULL);
    bool found = false;
    for (int up = 0; place && !found && up <= MOST_FOLDERS_UP; up++) {
        char *slash = strrchr(place, '/');
        if (!slash)
            break;
        *slash = '\0';
        found = exists_in(place, folder, name, path);
    }
    free(place);
    return found;
}

bool libexec_find(const char *name, char path[LIBEXEC_PATH_BYTES], Error *error) {
    const char *chosen = getenv("TILESIM_LIBEXEC");
    if (chosen && *chosen)
        return exists_in(chosen, ".", name, path) ||
               error_set(error, ERROR_SYSTEM, "%s is not in %s, which TILESIM_LIBEXEC names", name, chosen);

    /* For code linked into a program, dladdr gives only argv[0], which need not be a path. That is the last
     * resort, for systems without /proc. */
    Dl_info object;
    const char *holder = dladdr(folder, &object) && object.dli_fname ? object.dli_fname : "";
    return (strstr(holder, ".so") && find_near(holder, name, path)) ||
           find_near("/proc/self/exe", name, path) ||
           (strchr(holder, '/') && find_near(holder, name, path)) ||
           error_set(
               error, ERROR_SYSTEM,
               "%s/%s is not installed with this program; set TILESIM_LIBEXEC to the folder that holds it",
               folder, name);
}
