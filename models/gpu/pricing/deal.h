/* Which slot of which core each tile of the work list passes through. */
#ifndef MODELS_GPU_PRICING_DEAL_H
#define MODELS_GPU_PRICING_DEAL_H

#include "isa/work_list.h"

/* Gives, for each of `lanes` blocks that run at once, how many tiles of each class it takes. `tile_cycles` is
 * read only if there are several classes. False when out of memory. */
bool gpu_deal_tiles(const Trace *trace, int64_t lanes, const double *tile_cycles, int64_t *class_trips);

#endif
