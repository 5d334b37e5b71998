/* ---- The dot-product micro-kernel ---- */

/* The values of a line from k on, with zeroes past its end. */
static inline Vector get_values(View lines, int line, long k) {
    Vector values = get_vector(lines.at + line * lines.pitch + k);
    for (long lane = lines.length - k; lane < LANES; lane++)
        values[lane] = 0;
    return values;
}

static inline Element sum_of_lanes(Vector vector) {
    Element sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += vector[lane];
    return sum;
}

/* Inlined, so that whole micro-tiles have constant sizes and their sums can stay in registers. */
static inline __attribute__((always_inline)) void dot_products(int rows, int columns, View c, View a,
                                                               View b) {
    Vector sums[MR][NR];
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            sums[i][j] = vec_svbcast((Element)0);
    for (long k = 0; k < a.length; k += LANES) {
        Vector b_values[NR];
        for (int j = 0; j < columns; j++)
            b_values[j] = get_values(b, j, k);
        for (int i = 0; i < rows; i++) {
            const Vector a_values = get_values(a, i, k);
            for (int j = 0; j < columns; j++)
                sums[i][j] = vec_mula(a_values, b_values[j], sums[i][j]);
        }
    }
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            c.at[i * c.pitch + j] += sum_of_lanes(sums[i][j]);
}

static inline View skip(View all, long lines, long elements) {
    all.at += lines * all.pitch + elements;
    return all;
}

/* c += a * b. The lines of a and b run along K, in AM, and c is in SM. */
static void multiply(const Buffer *c, const Buffer *a, const Buffer *b, Tile tile) {
    if (tile.idle)
        return;
    const View sums = view(c, tile);
    for (long row = 0; row < sums.lines; row += MR) {
        for (long column = 0; column < sums.length; column += NR) {
            const View part = skip(sums, row, column);
            const View rows = skip(view(a, tile), row, 0);
            const View columns = skip(view(b, tile), column, 0);
            if (row + MR <= sums.lines && column + NR <= sums.length)
                dot_products(MR, NR, part, rows, columns);
            else
                dot_products((int)least(MR, sums.lines - row), (int)least(NR, sums.length - column), part,
                             rows, columns);
        }
    }
}
