package dev.bpfjfr.collector.objects;

import dev.bpfjfr.collector.ctypes.Literals;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Range;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.libbpf.BpfMap;
import dev.bpfjfr.protocol.layout.Shape;
import java.math.BigInteger;
import java.util.List;

/** Applies {@code maps.M.value[KEYS]=}. */
final class ArrayValues {
    private ArrayValues() {}

    static void assign(BpfMap map, MapSettings.Keyed<BigInteger> entry) throws BpfException {
        String action = "set values in map '" + map.name() + "'";
        int bits = map.valueSize() * Byte.SIZE;
        if (!map.isArray() || bits > Long.SIZE) {
            throw new BpfException(
                    action, "it is not an array of numbers", "Name an array whose values have at most 8 bytes.");
        }
        byte[] value;
        try {
            value = Literals.encode(
                    entry.value().toString(), new Shape.Int(bits, entry.value().signum() < 0));
        } catch (IllegalArgumentException e) {
            throw new BpfException(
                    action, entry.value() + " does not fit in " + bits + " bits", "Use " + e.getMessage() + ".");
        }
        MapAccess entries = map.entries();
        byte[] forEachCpu = new byte[entries.valueSize()];
        for (int at = 0; at < forEachCpu.length; at += map.valueStride()) {
            System.arraycopy(value, 0, forEachCpu, at, value.length);
        }
        for (Range range : entry.keys().isEmpty() ? List.of(new Range(0, map.maxEntries() - 1)) : entry.keys()) {
            checkKeys(action, range, map.maxEntries());
            for (int key = range.first(); key <= range.last(); key++) {
                entries.update(MapAccess.u32(key), forEachCpu);
            }
        }
    }

    static void checkKeys(String action, Range keys, int size) throws BpfException {
        if (keys.last() >= size) {
            throw new BpfException(
                    action, "key " + keys.last() + " is out of range", "Use keys from 0 to " + (size - 1) + ".");
        }
    }
}
