static void fetch(Core *core, View to, const Buffer *from, Tile tile, Purpose purpose) {
    transfer(core, to, view(from, tile), purpose);
}
