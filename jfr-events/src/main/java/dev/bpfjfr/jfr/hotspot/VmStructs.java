package dev.bpfjfr.jfr.hotspot;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the table in which HotSpot describes its own structures for debuggers, {@code gHotSpotVMStructs}. */
final class VmStructs {
    private VmStructs() {}

    /**
     * For each {@code Type.field}, its offset, or its address if it is static.
     *
     * @throws UnsupportedOperationException if this JVM does not export one of them
     */
    static long[] locate(List<String> fields) {
        long type = exported("EntryTypeNameOffset");
        long name = exported("EntryFieldNameOffset");
        long isStatic = exported("EntryIsStaticOffset");
        long offset = exported("EntryOffsetOffset");
        long address = exported("EntryAddressOffset");
        long stride = exported("EntryArrayStride");
        Map<String, Long> found = new HashMap<>();
        for (Pointer entry = new Pointer(exported("s")); entry.getLong(type) != 0; entry = entry.share(stride)) {
            String field = entry.getPointer(type).getString(0) + "."
                    + entry.getPointer(name).getString(0);
            if (fields.contains(field)) {
                found.put(field, entry.getLong(entry.getInt(isStatic) != 0 ? address : offset));
            }
        }
        long[] places = new long[fields.size()];
        for (int i = 0; i < places.length; i++) {
            Long place = found.get(fields.get(i));
            if (place == null) {
                throw new UnsupportedOperationException("this JVM does not export " + fields.get(i));
            }
            places[i] = place;
        }
        return places;
    }

    private static long exported(String suffix) {
        return NativeLibrary.getProcess()
                .getGlobalVariableAddress("gHotSpotVMStruct" + suffix)
                .getLong(0);
    }
}
