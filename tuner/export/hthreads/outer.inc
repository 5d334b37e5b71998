/* ---- The outer-product micro-kernel ---- */

enum { ROW_VECTORS = (NR + LANES - 1) / LANES };

/* Values in SM, which may lie either way round. */
typedef struct {
    const Element *at;
    long row_step, k_step;
} Scalars;

/* Inlined, so that whole micro-tiles have constant sizes and their sums can stay in registers. */
static inline __attribute__((always_inline)) void outer_product(int rows, int vectors, View c,
                                                                Scalars scalars, View lines) {
    Vector sums[MR][ROW_VECTORS];
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < vectors; j++)
            sums[i][j] = get_vector(c.at + i * c.pitch + j * LANES);
    for (long k = 0; k < lines.lines; k++) {
        Vector line[ROW_VECTORS];
        for (int j = 0; j < vectors; j++)
            line[j] = get_vector(lines.at + k * lines.pitch + j * LANES);
        for (int i = 0; i < rows; i++) {
            const Vector factor = vec_svbcast(scalars.at[i * scalars.row_step + k * scalars.k_step]);
            for (int j = 0; j < vectors; j++)
                sums[i][j] = vec_mula(factor, line[j], sums[i][j]);
        }
    }
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < vectors; j++)
            put_vector(c.at + i * c.pitch + j * LANES, sums[i][j]);
}

/* c += a * b. One of a and b is in SM, and the other in AM with a line for each k. */
static void multiply(const Buffer *c, const Buffer *a, const Buffer *b, Tile tile) {
    if (tile.idle)
        return;
    const Buffer *in_sm = a->memory == SM ? a : b;
    const long row_step = in_sm->along == DIM_K ? in_sm->pitch : 1;
    const long k_step = in_sm->along == DIM_K ? 1 : in_sm->pitch;
    const View sums = view(c, tile);
    for (long row = 0; row < sums.lines; row += MR) {
        const Scalars scalars = {view(in_sm, tile).at + row * row_step, row_step, k_step};
        View lines = view(in_sm == a ? b : a, tile);
        View part = {.at = sums.at + row * sums.pitch, .pitch = sums.pitch};
        for (long left = (sums.length + LANES - 1) / LANES; left > 0; left -= ROW_VECTORS) {
            if (row + MR <= sums.lines && left >= ROW_VECTORS)
                outer_product(MR, ROW_VECTORS, part, scalars, lines);
            else
                outer_product((int)least(MR, sums.lines - row), (int)least(ROW_VECTORS, left), part, scalars,
                              lines);
            part.at += ROW_VECTORS * LANES;
            lines.at += ROW_VECTORS * LANES;
        }
    }
}
