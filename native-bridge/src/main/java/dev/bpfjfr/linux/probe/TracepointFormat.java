package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.btf.Signature;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A tracepoint's record, from its {@code format} file, without the {@code common_*} fields. */
public record TracepointFormat(List<Member> members) {
    public enum Kind {
        NUMBER,
        BOOL,
        POINTER,
        TEXT,
        ARRAY
    }

    /**
     * Where a member's data is: inline, or at an offset from the start of the record ({@code __data_loc}) or from the
     * end of the member ({@code __rel_loc}).
     */
    public enum Storage {
        INLINE,
        FROM_RECORD,
        FROM_MEMBER
    }

    /**
     * @param elementSize the size of the value, or of one array element. It can be less than {@code size}: a system
     *     call's {@code int} argument is stored in 8 bytes
     */
    public record Member(
            String name,
            String type,
            int offset,
            int size,
            Kind kind,
            Storage storage,
            int elementSize,
            boolean signed) {}

    private static final Pattern LINE = Pattern.compile(
            "\\s*field:(.*?)(\\w+)(\\[[^;]*])?;\\s*offset:(\\d{1,5});\\s*size:(\\d{1,5});\\s*signed:([01]);\\s*");
    private static final Pattern SIZED = Pattern.compile("_*(?:[us]|[bl]e|u?int)(8|16|32|64)(?:_t)?");
    private static final Set<String> SIGNED_INTS =
            Set.of("int", "s32", "__s32", "pid_t", "clockid_t", "timer_t", "key_t", "mqd_t", "key_serial_t", "rwf_t");
    private static final Set<String> UNSIGNED_INTS = Set.of("unsigned", "unsigned int", "uid_t", "gid_t", "qid_t");

    public static TracepointFormat of(String tracepoint) throws BpfException {
        try (Tracefs tracefs = Tracefs.open()) {
            List<Member> members = parse(tracefs.read(tracepoint, "format")).members;
            // Newer kernels list the strings that a system call's arguments point to as extra fields, but pass only the
            // arguments to a BPF program.
            boolean onlyInline = tracepoint.startsWith("syscalls:");
            return new TracepointFormat(members.stream()
                    .filter(member -> !onlyInline || member.storage == Storage.INLINE)
                    .toList());
        }
    }

    /** The number by which perf events refer to a tracepoint. */
    public static long idOf(String tracepoint) throws BpfException {
        try (Tracefs tracefs = Tracefs.open()) {
            return Long.parseLong(tracefs.read(tracepoint, "id"));
        }
    }

    public static TracepointFormat parse(String text) {
        return new TracepointFormat(text.lines()
                .map(LINE::matcher)
                .filter(line -> line.matches() && !line.group(2).startsWith("common_"))
                .map(TracepointFormat::member)
                .toList());
    }

    private static Member member(Matcher line) {
        String declared = line.group(1).strip();
        String type =
                declared.replaceAll("__data_loc|__rel_loc|\\bconst\\b|\\[]", "").strip();
        Storage storage = declared.startsWith("__data_loc")
                ? Storage.FROM_RECORD
                : declared.startsWith("__rel_loc") ? Storage.FROM_MEMBER : Storage.INLINE;
        int size = Integer.parseInt(line.group(5));
        boolean signed = line.group(6).equals("1");
        int typeSize = sizeOf(type);
        Kind kind;
        int elementSize;
        if (line.group(3) != null || storage != Storage.INLINE || Integer.bitCount(size) != 1 || size > Long.BYTES) {
            kind = type.equals("char") ? Kind.TEXT : Kind.ARRAY;
            elementSize = typeSize > 0 && (storage != Storage.INLINE || size % typeSize == 0) ? typeSize : 1;
            signed &= typeSize > 0;
        } else {
            kind = type.contains("*") ? Kind.POINTER : type.equals("bool") ? Kind.BOOL : Kind.NUMBER;
            elementSize = typeSize > 0 ? Math.min(size, typeSize) : size;
            // A system call's arguments are all declared unsigned, whatever their type.
            signed |= SIGNED_INTS.contains(type) || type.matches("long|off_t|loff_t");
        }
        return new Member(
                line.group(2),
                declared + Objects.toString(line.group(3), ""),
                Integer.parseInt(line.group(4)),
                size,
                kind,
                storage,
                elementSize,
                signed);
    }

    /** The size of a C type, or 0 if it cannot be inferred from the name. */
    private static int sizeOf(String type) {
        Matcher sized = SIZED.matcher(type);
        if (sized.matches()) {
            return Integer.parseInt(sized.group(1)) / Byte.SIZE;
        } else if (type.contains("*") || type.endsWith("long")) {
            return Long.BYTES;
        } else if (SIGNED_INTS.contains(type) || UNSIGNED_INTS.contains(type)) {
            return Integer.BYTES;
        }
        return type.endsWith("short") || type.equals("umode_t") ? Short.BYTES : type.endsWith("char") ? 1 : 0;
    }

    /** Where the fixed part of the record ends. */
    public int size() {
        return members.stream()
                .mapToInt(member -> member.offset + member.size)
                .max()
                .orElse(Long.BYTES);
    }

    /** For a system call's entry or exit: the values that follow its number. */
    Signature asSystemCall(boolean atReturn) {
        List<Signature.Width> values = members.stream()
                .skip(1)
                .map(member -> new Signature.Width(member.elementSize * Byte.SIZE, member.signed))
                .limit(Signature.MAX_ARGUMENTS)
                .toList();
        return atReturn ? Signature.UNKNOWN.atReturn() : new Signature(values, Signature.Width.NONE);
    }
}
