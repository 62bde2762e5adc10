package dev.bpfjfr.jfr.hotspot;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.bpfjfr.jfr.hotspot.unwind.VmTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the tables in which HotSpot describes its own structures for debuggers, such as {@code gHotSpotVMStructs}. */
final class VmStructs {
    private static @Nullable VmTypes types;

    private VmStructs() {}

    /**
     * For each {@code Type.field}, its offset, or its address if it is static.
     *
     * @throws UnsupportedOperationException if this JVM does not export one of them
     */
    static long[] locate(List<String> fields) {
        long[] places = new long[fields.size()];
        for (int i = 0; i < places.length; i++) {
            places[i] = types().place(fields.get(i));
        }
        return places;
    }

    static synchronized VmTypes types() {
        if (types == null) {
            Map<String, Integer> sizes = new HashMap<>();
            Set<String> unsigned = new HashSet<>();
            Table table = new Table("Type", "TypeName");
            for (Pointer entry : table.entries) {
                sizes.put(table.text(entry, "TypeName"), entry.getInt(table.offset("Size")));
                if (entry.getInt(table.offset("IsUnsigned")) != 0) {
                    unsigned.add(table.text(entry, "TypeName"));
                }
            }
            types = new VmTypes(members(sizes, unsigned), sizes, constants());
        }
        return types;
    }

    private static Map<String, VmTypes.Member> members(Map<String, Integer> sizes, Set<String> unsigned) {
        Map<String, VmTypes.Member> members = new HashMap<>();
        Table table = new Table("Struct", "TypeName");
        for (Pointer entry : table.entries) {
            String type = table.text(entry, "TypeString").replace("volatile ", "");
            members.put(
                    table.text(entry, "TypeName") + "." + table.text(entry, "FieldName"),
                    new VmTypes.Member(
                            entry.getLong(
                                    table.offset(entry.getInt(table.offset("IsStatic")) != 0 ? "Address" : "Offset")),
                            type.endsWith("char") ? 1 : Math.min(Long.BYTES, sizes.getOrDefault(type, Long.BYTES)),
                            !unsigned.contains(type) && !type.startsWith("u")));
        }
        return members;
    }

    private static Map<String, Integer> constants() {
        Map<String, Integer> constants = new HashMap<>();
        Table table = new Table("IntConstant", "Name");
        for (Pointer entry : table.entries) {
            constants.put(table.text(entry, "Name"), entry.getInt(table.offset("Value")));
        }
        return constants;
    }

    /** An array of structs, whose own layout is exported too. */
    private static final class Table {
        final List<Pointer> entries = new ArrayList<>();
        private final String prefix;
        private final Map<String, Long> offsets = new HashMap<>();

        /** @param key the column that is null in the entry after the last */
        Table(String kind, String key) {
            prefix = "gHotSpotVM" + kind;
            long stride = exported("EntryArrayStride");
            for (Pointer entry = new Pointer(exported("s"));
                    entry.getLong(offset(key)) != 0;
                    entry = entry.share(stride)) {
                entries.add(entry);
            }
        }

        long offset(String column) {
            return offsets.computeIfAbsent(column, first -> exported("Entry" + column + "Offset"));
        }

        String text(Pointer entry, String column) {
            Pointer text = entry.getPointer(offset(column));
            return text == null ? "" : text.getString(0, "UTF-8");
        }

        private long exported(String suffix) {
            return NativeLibrary.getProcess()
                    .getGlobalVariableAddress(prefix + suffix)
                    .getLong(0);
        }
    }
}
