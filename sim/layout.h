/* Folding in space: sites with the same work and alike links are run once, with a weight. */
#ifndef SIM_LAYOUT_H
#define SIM_LAYOUT_H

#include "sim/engine.h"

typedef struct {
    int number; /* of the first site that it stands for, on its island */
    int weight;
    int links[PLATFORM_MOST_RESOURCES]; /* in the network, for each resource that is a link */
    int routes[PLATFORM_MOST_ROUTES];
} Site;

/* One island. Links that carry the same traffic are one link with their rates added up. */
typedef struct {
    int site_count;
    Site *sites;
    Network network; /* but for `most_flows` */
    double *bytes_per_cycle;
    Route *routes;
} Layout;

int layout_island_count(const Trace *trace);
int layout_sites_per_island(const Trace *trace, const Platform *platform);

/* Fills in a hash for each site of the island, equal for sites whose statements all cost the same, and
 * returns one for the island. */
uint64_t layout_hash_work(const Trace *trace, const Platform *platform, int island, uint64_t *work);

/* Uses `work` up. With `exact`, every site stands for itself. Free the layout even after a failure. */
bool layout_build(const Platform *platform, uint64_t *work, int sites, bool exact, Layout *layout,
                  Error *error);
/* Whether sites that do the same fare the same: each link is one site's, or all of theirs. */
bool layout_can_join(const Platform *platform);
/* One site for all of them. */
bool layout_join(const Platform *platform, Layout *joint, Error *error);
void layout_free(Layout *layout);

#endif
