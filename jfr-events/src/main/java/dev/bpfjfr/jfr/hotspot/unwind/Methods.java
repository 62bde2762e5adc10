package dev.bpfjfr.jfr.hotspot.unwind;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.jfr.hotspot.unwind.VmTypes.Member;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads {@code Method}s, and keeps them. */
final class Methods {
    private static final int MAX_KEPT = 8192;
    private static final int ACC_NATIVE = 0x100;

    /** Not exported since JDK 21. The check at start-up has a hidden frame. */
    private static final int IS_HIDDEN_CONST_FLAG = 1 << 12;

    private static final int HAS_LINES_CONST_FLAG = 1;
    private static final int WIDE_LINE_ENTRY = 0xff;

    /** @param header the members of its {@code ConstMethod} and its pool that say which method it is */
    private record Kept(JavaMethod method, long constMethod, List<Long> header) {}

    private final Memory memory;
    private final boolean excludesZero;
    private final int methodBytes;
    private final int constMethodBytes;
    private final int poolBytes;
    private final Member constMethod;
    private final Member accessFlags;
    private final @Nullable Member methodFlags;
    private final int hiddenFlag;
    private final Member constants;
    private final Member constFlags;
    private final Member constWords;
    private final Member codeSize;
    private final Member nameIndex;
    private final Member poolCache;
    private final Member poolHolder;
    private final Member poolLength;
    private final Member className;
    private final Member symbolLength;
    private final long symbolBody;
    private final Map<Long, Kept> kept = new HashMap<>();

    Methods(VmTypes vm, Memory memory) {
        this.memory = memory;
        excludesZero = vm.excludesZeroBytes();
        methodBytes = vm.size("Method");
        constMethodBytes = vm.size("ConstMethod");
        poolBytes = vm.size("ConstantPool");
        constMethod = vm.member("Method._constMethod");
        accessFlags = vm.member("Method._access_flags");
        methodFlags = vm.constants().containsKey("Method::_hidden") ? vm.member("Method._flags") : null;
        hiddenFlag = methodFlags != null ? vm.constant("Method::_hidden") : IS_HIDDEN_CONST_FLAG;
        constants = vm.member("ConstMethod._constants");
        constFlags = vm.member("ConstMethod._flags._flags", "ConstMethod._flags");
        constWords = vm.member("ConstMethod._constMethod_size");
        codeSize = vm.member("ConstMethod._code_size");
        nameIndex = vm.member("ConstMethod._name_index");
        poolCache = vm.member("ConstantPool._cache");
        poolHolder = vm.member("ConstantPool._pool_holder");
        poolLength = vm.member("ConstantPool._length");
        className = vm.member("Klass._name");
        symbolLength = vm.member("Symbol._length");
        symbolBody = vm.place("Symbol._body");
    }

    /** What was at the address when it was last read, which the caller must check. */
    @Nullable
    JavaMethod lastSeenAt(long address) {
        Kept known = kept.get(address);
        return known == null ? null : known.method;
    }

    /** What is at the address now. */
    JavaMethod read(long address) throws Refusal {
        ByteBuffer method = memory.read(address, methodBytes);
        long at = constMethod.in(method);
        ByteBuffer fixed = memory.read(at, constMethodBytes);
        ByteBuffer pool = memory.read(constants.in(fixed), poolBytes);
        List<Long> header = List.of(
                constants.in(fixed),
                constWords.in(fixed),
                codeSize.in(fixed),
                nameIndex.in(fixed),
                poolCache.in(pool),
                poolHolder.in(pool));
        Kept known = kept.get(address);
        if (known != null && known.constMethod == at && known.header.equals(header)) {
            return known.method;
        }
        Refusal.unless(nameIndex.in(fixed) > 0 && nameIndex.in(fixed) < poolLength.in(pool), "no method");
        String name = symbol(memory.readWord(constants.in(fixed) + poolBytes + Long.BYTES * nameIndex.in(fixed)));
        String holder = symbol(className.of(memory, poolHolder.in(pool))).replace('/', '.');
        long tables = constMethodBytes + codeSize.in(fixed);
        JavaMethod found = new JavaMethod(
                // The JVM allows line ends in names, and a frame is a line.
                (holder + "." + name).replace('\n', ' ').replace('\r', ' '),
                (accessFlags.in(method) & ACC_NATIVE) != 0,
                ((methodFlags != null ? methodFlags.in(method) : constFlags.in(fixed)) & hiddenFlag) != 0,
                at + constMethodBytes,
                (int) codeSize.in(fixed),
                poolCache.in(pool),
                (constFlags.in(fixed) & HAS_LINES_CONST_FLAG) == 0
                        ? Collections.emptyNavigableMap()
                        : lines(memory.read(at + tables, Long.BYTES * constWords.in(fixed) - tables)));
        if (kept.size() >= MAX_KEPT) {
            kept.clear();
        }
        kept.put(address, new Kept(found, at, header));
        return found;
    }

    void forget() {
        kept.clear();
    }

    private String symbol(long address) throws Refusal {
        long length = symbolLength.of(memory, address);
        Refusal.unless(length > 0, "no name");
        return UTF_8.decode(memory.read(address + symbolBody, length)).toString();
    }

    /** Each entry is a step in the bytecode index and one in the line, which usually share a byte. */
    private NavigableMap<Integer, Integer> lines(ByteBuffer table) throws Refusal {
        NavigableMap<Integer, Integer> lines = new TreeMap<>();
        CompressedStream in = new CompressedStream(table, excludesZero);
        int index = 0;
        int line = 0;
        for (int next = in.nextByte(); next != 0; next = in.nextByte()) {
            index += next == WIDE_LINE_ENTRY ? in.nextSigned() : next >> 3;
            line += next == WIDE_LINE_ENTRY ? in.nextSigned() : next & 7;
            Refusal.unless(index >= 0, "no line numbers");
            lines.putIfAbsent(index, line);
        }
        return lines;
    }
}
