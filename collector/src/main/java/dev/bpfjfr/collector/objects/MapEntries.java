package dev.bpfjfr.collector.objects;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.collector.ctypes.BtfShapes;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import dev.bpfjfr.linux.btf.BtfType;
import dev.bpfjfr.linux.libbpf.BpfMap;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.layout.TextReader;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes what an object has gathered in its arrays, hashes and writable globals, at the end of each chunk. */
final class MapEntries implements Source {

    /** A dump and the JVM's exit wait until the entries are written, so their number is limited. */
    private static final int MAX_ENTRIES = 20_000;

    private static final int MAX_BYTES = 8 << 20;

    private final String object;
    private final List<BpfMap> maps;
    private final Map<BtfType.Section, BpfMap> sections = new LinkedHashMap<>();
    private final @Nullable Btf btf;
    private final FeatureContext context;
    private final Output output;

    MapEntries(String object, BpfObject loaded, List<BpfMap> all, FeatureContext context) {
        this.object = object;
        this.context = context;
        btf = loaded.btf();
        // Names with a dot are sections of globals, and those with this prefix are libbpf's own.
        maps = all.stream()
                .filter(map -> (map.isArray() || map.isHash())
                        && !RingSource.countsDrops(map)
                        && !map.name().contains(".")
                        && !map.name().startsWith("__bpf_"))
                .toList();
        for (BtfType.Section section : btf == null
                ? List.<BtfType.Section>of()
                : btf.all(BtfType.Section.class).toList()) {
            BpfMap map = section.name().matches("\\.(data|bss)(\\..*)?") ? loaded.section(section.name()) : null;
            if (map != null && map.valueSize() <= MAX_BYTES) {
                sections.put(section, map);
            }
        }
        output = context.output(ProbeEvents.MAP_ENTRY);
    }

    @Override
    public boolean drain(boolean flushing) {
        return false;
    }

    @Override
    public void chunkEnding() throws BpfException {
        if (!output.isEnabled()) {
            return;
        }
        for (BpfMap map : maps) {
            writeEntries(map);
        }
        for (Map.Entry<BtfType.Section, BpfMap> section : sections.entrySet()) {
            writeGlobals(requireNonNull(btf), section.getKey(), section.getValue());
        }
    }

    private void writeEntries(BpfMap map) throws BpfException {
        MapAccess entries = map.entries();
        TextReader keys = new TextReader(shape(map.keyType(), map.keySize()), 0);
        Shape one = shape(map.valueType(), map.valueSize());
        int limit = Math.min(MAX_ENTRIES, MAX_BYTES / entries.valueSize());
        // When the current key is deleted, the kernel starts again from the first.
        Set<ByteBuffer> seen = new HashSet<>();
        byte[] key = entries.nextKey(null);
        for (int steps = 0; key != null && seen.size() < limit && steps < 4 * limit; steps++) {
            ByteBuffer keyBytes = ByteBuffer.wrap(key).order(LITTLE_ENDIAN);
            ByteBuffer value = seen.add(keyBytes) ? entries.lookup(key) : null;
            if (value != null) {
                write(map.name(), keys.read(keyBytes, 0, key.length), text(map, one, value));
            }
            key = entries.nextKey(key);
        }
        if (key != null) {
            context.lost(
                    ProbeEvents.MAP_ENTRY.name() + " " + object + "." + map.name(),
                    map.isArray() ? (Long) (long) (map.maxEntries() - seen.size()) : null);
        }
    }

    private static @Nullable String text(BpfMap map, Shape one, ByteBuffer value) {
        TextReader reader = new TextReader(one, 0);
        if (!map.isPerCpu()) {
            return reader.read(value, 0, value.limit());
        }
        return Json.text(json -> {
            json.beginArray();
            for (int at = 0; at < value.limit(); at += map.valueStride()) {
                reader.writeJson(json, value, at, at + map.valueSize());
            }
            json.endArray();
        });
    }

    private void writeGlobals(Btf types, BtfType.Section section, BpfMap map) throws BpfException {
        ByteBuffer value = map.entries().lookup(MapAccess.u32(0));
        for (BtfType.Placement place : section.variables()) {
            // A pointer is there only to keep a struct in BTF.
            if (value != null
                    && types.type(place.variable()) instanceof BtfType.Variable variable
                    && !(types.resolve(variable.type()) instanceof BtfType.Pointer)) {
                TextReader reader = new TextReader(shape(variable.type(), place.size()), 0);
                write(
                        section.name(),
                        variable.name(),
                        reader.read(value, place.offset(), place.offset() + place.size()));
            }
        }
    }

    /** Without a usable type, a value with the size of a number is shown as one, and any other in hexadecimal. */
    private Shape shape(int type, int size) {
        try {
            if (btf != null && type != 0) {
                return new BtfShapes(btf).shape(type);
            }
        } catch (IllegalArgumentException | BtfFormatException e) {
            return new Shape.Opaque();
        }
        return Integer.bitCount(size) == 1 && size <= Long.BYTES
                ? new Shape.Int(size * Byte.SIZE, false)
                : new Shape.Opaque();
    }

    private void write(String map, @Nullable String key, @Nullable String value) {
        output.emitNow(output.newRecord()
                .set(ProbeEvents.OBJECT, object)
                .set(ProbeEvents.MAP, map)
                .set(ProbeEvents.KEY, key)
                .set(ProbeEvents.VALUE, value));
    }
}
