package dev.bpfjfr.protocol.waits;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to read the table of waits. The collector takes it from the BTF of its BPF programs.
 *
 * @param values the offset of each "struct.member", the size of each struct, and the value of each enum constant
 * @param syscalls their names on this architecture, by number
 */
public record WaitLayout(Map<String, Integer> values, Map<Integer, String> syscalls) {
    /** Those that {@link #values} must describe. */
    public static final List<String> STRUCTS =
            List.of("wait_entry", "wait_target", "wait_row", "wait_total", "wait_kind", "subject", "endpoints");

    public static final List<String> ENUMS =
            List.of("wait_limit", "stall_limit", "wait_cause", "wait_detail", "text_kind");

    int get(String name) {
        return requireNonNull(values.get(name), name);
    }

    <E extends Enum<E>> Map<Integer, E> matching(E[] constants, String prefix) {
        return Stream.of(constants).collect(Collectors.toMap(constant -> get(prefix + constant.name()), same -> same));
    }

    public int bytes() {
        return (get("WAIT_TARGETS") + get("WAIT_ROWS")) * get("wait_entry");
    }

    /** Null for a negative number, which stands for no call. */
    public @Nullable String syscall(int number) {
        return number < 0 ? null : Objects.requireNonNullElseGet(syscalls.get(number), () -> "syscall " + number);
    }
}
