/* A cluster sees only its own DDR, so each gets a copy of the operands. */
typedef struct {
    int opened, barrier, group;
    Element *a, *b, *c, *zeroes;
} Cluster;

/* `from` may be NULL for zeroes. */
static Element *copy_to_cluster(int id, const Element *from, long elements) {
    const size_t bytes = (size_t)elements * sizeof(Element);
    Element *copy = hthread_malloc(id, bytes, HT_MEM_RW);
    if (copy && from)
        memcpy(copy, from, bytes);
    else if (copy)
        memset(copy, 0, bytes);
    return copy;
}

static bool start_cluster(Cluster *cluster, int id, const char *image, const Element *a, const Element *b,
                          const Element *c) {
    cluster->opened = hthread_dev_open(id);
    if (cluster->opened != HT_SUCCESS || hthread_dat_load(id, image) != HT_SUCCESS)
        return false;
    cluster->a = copy_to_cluster(id, a, A_ELEMENTS);
    cluster->b = copy_to_cluster(id, b, BATCH * K * N);
    cluster->c = copy_to_cluster(id, c, BATCH * M * N);
    cluster->zeroes = copy_to_cluster(id, NULL, ZERO_ELEMENTS);
    cluster->barrier = hthread_barrier_create(id);
    if (!cluster->a || !cluster->b || !cluster->c || !cluster->zeroes || cluster->barrier < 0)
        return false;
    uint64_t arguments[] = {(uint64_t)id,          (uint64_t)cluster->barrier, (uintptr_t)cluster->a,
                            (uintptr_t)cluster->b, (uintptr_t)cluster->c,      (uintptr_t)cluster->zeroes};
    cluster->group = hthread_group_create(id, CORES, "tilesim_kernel", 2, 4, arguments);
    return cluster->group >= 0;
}

static void collect_part(const Cluster *cluster, const Part *part, Element *c) {
    for (long entry = part->entry; entry < part->entry + part->entries; entry++) {
        for (long row = part->row; row < part->row + part->rows; row++) {
            const long at = entry * C_ENTRY_ELEMENTS + row * C_PITCH + part->column;
            memcpy(c + at, cluster->c + at, (size_t)part->columns * sizeof(Element));
        }
    }
}

static void close_cluster(const Cluster *cluster, int id) {
    Element *const blocks[] = {cluster->a, cluster->b, cluster->c, cluster->zeroes};
    if (cluster->group >= 0)
        hthread_group_destroy(cluster->group);
    if (cluster->barrier >= 0)
        hthread_barrier_destroy(cluster->barrier);
    for (int i = 0; i < 4; i++)
        if (blocks[i])
            hthread_free(blocks[i]);
    if (cluster->opened == HT_SUCCESS)
        hthread_dev_close(id);
}

/* `image` is the .dat file made from the device half. Returns 0, or -1 with c as it was. */
int tilesim_gemm(const char *image, const Element *a, const Element *b, Element *c);
int tilesim_gemm(const char *image, const Element *a, const Element *b, Element *c) {
    Cluster clusters[CLUSTERS];
    bool ok = true;
    for (int id = 0; id < CLUSTERS; id++) {
        clusters[id] = (Cluster){.opened = -1, .barrier = -1, .group = -1};
        ok = ok && start_cluster(&clusters[id], id, image, a, b, c);
    }
    for (int id = 0; id < CLUSTERS; id++)
        if (clusters[id].group >= 0 && hthread_group_wait(clusters[id].group) != HT_SUCCESS)
            ok = false;
    for (int id = 0; id < CLUSTERS; id++) {
        if (ok)
            collect_part(&clusters[id], &parts[id], c);
        close_cluster(&clusters[id], id);
    }
    return ok ? 0 : -1;
}
