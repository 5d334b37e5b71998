/* ---- Buffers ---- */

typedef lvector Element Vector;
enum { LANES = sizeof(Vector) / sizeof(Element) };
_Static_assert(sizeof(Vector) == VECTOR_BYTES, "the buffers are laid out for vectors of VECTOR_BYTES");

typedef enum { DDR, GSM, AM, SM } Memory;

/* An operand in DDR, or a ring of slots on chip. Either way it is stored in lines, `pitch` elements apart. */
typedef struct {
    Element *base;
    Memory memory;
    int across, along; /* the dimension from line to line, and the one within a line */
    long pitch;
    long entry_elements; /* in DDR: from one batch entry to the next */
    long slots, slot_elements;
    bool is_shared; /* core 0 fills it for all */
    Tile held[MOST_SLOTS];
    long filled, waited, current, stored; /* counts of tiles */
} Buffer;

/* Part of a buffer. */
typedef struct {
    Element *at;
    long lines, length, pitch;
} View;

static inline void require(const Element *allocated) {
    if (!allocated)
        dsp_abort(1);
}

static inline View view_in_turn(const Buffer *buffer, long turn, Tile tile) {
    const long slot = buffer->memory == DDR ? 0 : turn % buffer->slots;
    const Range *origin = buffer->held[slot].range;
    return (View){buffer->base + slot * buffer->slot_elements +
                      tile.range[DIM_BATCH].start * buffer->entry_elements +
                      (tile.range[buffer->across].start - origin[buffer->across].start) * buffer->pitch +
                      (tile.range[buffer->along].start - origin[buffer->along].start),
                  tile.range[buffer->across].length, tile.range[buffer->along].length, buffer->pitch};
}

static inline View view(const Buffer *buffer, Tile tile) {
    return view_in_turn(buffer, buffer->current, tile);
}

/* Takes the next slot for a tile. */
static inline View take_slot(Buffer *buffer, Tile tile) {
    buffer->held[buffer->filled % buffer->slots] = tile;
    return view_in_turn(buffer, buffer->filled++, tile);
}

/* Likewise, for a tile that the core itself writes, and so need not wait for. */
static inline View take_slot_now(Buffer *buffer, Tile tile) {
    buffer->current = buffer->waited++;
    return take_slot(buffer, tile);
}

static inline Vector get_vector(const Element *at) {
    return vec_ld(0, (Vector *)at);
}

static inline void put_vector(Element *at, Vector vector) {
    vec_st(vector, 0, (Vector *)at);
}

static inline void zero(const Buffer *buffer, View slot) {
    for (long i = 0; i < slot.lines * slot.pitch; i += buffer->memory == AM ? LANES : 1) {
        if (buffer->memory == AM)
            put_vector(slot.at + i, vec_svbcast((Element)0));
        else
            slot.at[i] = 0;
    }
}

static inline void clear(Buffer *buffer, Tile tile) {
    const View slot = take_slot_now(buffer, tile);
    if (!tile.idle)
        zero(buffer, slot);
}

/* Lane by lane, since AM is reached only in whole vectors. The chip's strided stores are much faster. */
static inline void transpose(Buffer *to, const Buffer *from, Tile tile) {
    const View target = take_slot_now(to, tile);
    if (tile.idle)
        return;
    const View source = view(from, tile);
    for (long line = 0; line < source.lines; line++) {
        for (long i = 0; i < source.length; i++) {
            const long read = source.at - from->base + line * source.pitch + i;
            const long written = target.at - to->base + i * target.pitch + line;
            Vector vector = get_vector(to->base + written / LANES * LANES);
            vector[written % LANES] = get_vector(from->base + read / LANES * LANES)[read % LANES];
            put_vector(to->base + written / LANES * LANES, vector);
        }
    }
}

/* Adds the tiles that `gather` has laid one after another. */
static inline void add_parts(const Buffer *to, const Buffer *from, int parts, Tile tile) {
    if (tile.idle)
        return;
    const View sums = view(to, tile);
    const View first = view(from, tile);
    for (long line = 0; line < sums.lines; line++) {
        for (long i = 0; i < sums.length; i += LANES) {
            Vector sum = get_vector(sums.at + line * sums.pitch + i);
            for (int part = 0; part < parts; part++)
                sum = vec_mula(get_vector(first.at + (part * first.lines + line) * first.pitch + i),
                               vec_svbcast((Element)1), sum);
            put_vector(sums.at + line * sums.pitch + i, sum);
        }
    }
}
