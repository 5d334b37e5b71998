/* Finds the programs and modules that tilesim keeps in libexec/tilesim. */
#ifndef BASE_LIBEXEC_H
#define BASE_LIBEXEC_H

#include "base/error.h"

enum { LIBEXEC_PATH_BYTES = 4096 };

/* Looks only in $TILESIM_LIBEXEC if that is set. Otherwise looks for libexec/tilesim beside the library, then
 * the program, and up to two folders above each: that covers a build tree and any installed prefix. */
bool libexec_find(const char *name, char path[LIBEXEC_PATH_BYTES], Error *error);

#endif
