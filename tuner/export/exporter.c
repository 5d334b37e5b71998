#include "tuner/export/exporter.h"

#include "base/arith.h"

#include <string.h>

const Exporter *exporter_of(const Family *family) {
    static const struct {
        const char *family;
        const Exporter *exporter;
    } table[] = {{"dsp", &hthreads_exporter}, {"sm", &triton_exporter}, {"wavefront", &triton_exporter}};
    for (int i = 0; i < COUNT_OF(table); i++)
        if (strcmp(table[i].family, family->name) == 0)
            return table[i].exporter;
    return NULL;
}
