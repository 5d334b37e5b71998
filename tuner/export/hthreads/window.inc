/* ---- The convolution's window ---- */

enum { GROUP_CHANNELS = CHANNELS / BATCH };

/* Fetches `to.length` values of k, all under one tap, for pixels of one output row. It takes as many of the
 * `to.lines` as lie all in the input or all in the padding, and returns how many. */
static long fetch_run(Core *core, View to, Element *group, long pixel, long k, Purpose purpose) {
    const long tap = k / GROUP_CHANNELS;
    const long y = pixel / OUT_WIDTH % OUT_HEIGHT * STRIDE_H + tap / TAPS_W * DILATION_H - PAD_H;
    const long x = pixel % OUT_WIDTH * STRIDE_W + tap % TAPS_W * DILATION_W - PAD_W;
    View from = {.at = core->zeroes, .pitch = to.length};
    to.lines = least(to.lines, OUT_WIDTH - pixel % OUT_WIDTH);
    if (x < 0) {
        to.lines = least(to.lines, (STRIDE_W - 1 - x) / STRIDE_W);
    } else if (x < WIDTH && y >= 0 && y < HEIGHT) {
        const long image = pixel / OUT_WIDTH / OUT_HEIGHT;
        to.lines = least(to.lines, (WIDTH - x + STRIDE_W - 1) / STRIDE_W);
        from.at = group + ((image * HEIGHT + y) * WIDTH + x) * CHANNELS + k % GROUP_CHANNELS;
        from.pitch = STRIDE_W * CHANNELS;
    }
    transfer(core, to, from, purpose);
    return to.lines;
}

static void fetch(Core *core, View to, const Buffer *from, Tile tile, Purpose purpose) {
    if (from->memory != DDR || from->across != DIM_M || from->along != DIM_K) {
        transfer(core, to, view(from, tile), purpose);
        return;
    }
    Element *group = from->base + tile.range[DIM_BATCH].start * GROUP_CHANNELS;
    for (long column = 0, length = 0; column < to.length; column += length) {
        const long k = tile.range[DIM_K].start + column;
        length = least(to.length - column, GROUP_CHANNELS - k % GROUP_CHANNELS);
        for (long line = 0; line < to.lines;) {
            const View rest = {to.at + line * to.pitch + column, to.lines - line, length, to.pitch};
            line += fetch_run(core, rest, group, tile.range[DIM_M].start + line, k, purpose);
        }
    }
}
