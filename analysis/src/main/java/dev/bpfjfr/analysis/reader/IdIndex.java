package dev.bpfjfr.analysis.reader;

/** From ids to positive numbers. A chunk can have a hundred thousand constants, each of which a HashMap would box twice. */
final class IdIndex {
    private long[] ids = new long[16];
    private int[] values = new int[16];
    private int size;

    /** 0 if the id is unknown. */
    int get(long id) {
        return values[slotOf(id)];
    }

    void putIfAbsent(long id, int value) {
        int slot = slotOf(id);
        if (values[slot] == 0) {
            ids[slot] = id;
            values[slot] = value;
            if (2 * ++size > ids.length) {
                grow();
            }
        }
    }

    private int slotOf(long id) {
        int mask = ids.length - 1;
        int slot = (int) ((id * 0x9e3779b97f4a7c15L) >>> Integer.SIZE) & mask;
        while (values[slot] != 0 && ids[slot] != id) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        long[] oldIds = ids;
        int[] oldValues = values;
        ids = new long[2 * oldIds.length];
        values = new int[ids.length];
        for (int i = 0; i < oldIds.length; i++) {
            if (oldValues[i] != 0) {
                int slot = slotOf(oldIds[i]);
                ids[slot] = oldIds[i];
                values[slot] = oldValues[i];
            }
        }
    }
}
