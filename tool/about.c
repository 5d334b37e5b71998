/* What this build is and holds. */
#include "tool/include/tilesim.h"

#include "models/evaluate.h"

const char *tilesim_version(void) {
    return TILESIM_VERSION_TEXT;
}

int tilesim_model_version(void) {
    return MODEL_VERSION;
}

const char *tilesim_builtin_machine(int index) {
    for (int i = 0; machine_builtin_name(i); i++)
        if (i == index)
            return machine_builtin_name(i);
    return NULL;
}
