package dev.bpfjfr.linux.perf;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A counter as perf spells it: {@code cycles}, {@code r003c:u}, {@code cycles/period=1000/} or
 * {@code cpu/event=0x3c,umask=0/}.
 *
 * @param head an event's name, or a PMU's
 * @param terms in order; a bare term has the value 1
 * @param modifiers any of {@code u} and {@code k}
 */
public record CounterSpec(String text, String head, Map<String, Long> terms, String modifiers) {
    private static final String NAME = "[A-Za-z0-9_][A-Za-z0-9_.-]*";

    /** @throws IllegalArgumentException with what is wrong, if {@code text} is malformed */
    public static CounterSpec parse(String text) {
        Matcher parts =
                Pattern.compile("(" + NAME + ")(?:/([^/]*)/([uk]*)|:([uk]+))?").matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "a counter is spelled like cycles, cycles:u, r003c or cpu/event=0x3c,umask=0/");
        }
        Map<String, Long> terms = new LinkedHashMap<>();
        if (parts.group(2) != null && !parts.group(2).isBlank()) {
            for (String term : parts.group(2).split(",", -1)) {
                String[] pair = term.split("=", 2);
                if (!pair[0].strip().matches(NAME)) {
                    throw new IllegalArgumentException("'" + term + "' is not a term like period=1000");
                }
                terms.put(pair[0].strip(), pair.length == 1 ? 1 : number(pair[1].strip()));
            }
        }
        String modifiers = parts.group(3) != null ? parts.group(3) : Objects.toString(parts.group(4), "");
        return new CounterSpec(text, parts.group(1), Collections.unmodifiableMap(terms), modifiers);
    }

    private static long number(String text) {
        try {
            return text.regionMatches(true, 0, "0x", 0, 2)
                    ? Long.parseUnsignedLong(text.substring(2), 16)
                    : Long.parseUnsignedLong(text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("'" + text + "' is not a decimal or 0x number of at most 64 bits", e);
        }
    }
}
