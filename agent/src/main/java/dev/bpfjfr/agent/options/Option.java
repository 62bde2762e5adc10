package dev.bpfjfr.agent.options;

import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One {@code key=value}, without its quotes.
 *
 * @param file the configuration file that it stands in, if any, with its {@code line}
 */
record Option(String key, String value, @Nullable Path file, int line) {
    private static final int MAX_RATE = 1_000_000;
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "ns",
            TimeUnit.NANOSECONDS,
            "us",
            TimeUnit.MICROSECONDS,
            "ms",
            TimeUnit.MILLISECONDS,
            "s",
            TimeUnit.SECONDS,
            "m",
            TimeUnit.MINUTES,
            "h",
            TimeUnit.HOURS,
            "d",
            TimeUnit.DAYS);

    Option(String key, String value) {
        this(key, value, null, 0);
    }

    OptionException bad(String problem) {
        return new OptionException(key + "=" + value, file, line, problem);
    }

    String quoted() {
        return '"' + key.replace("\"", "\"\"") + "\"=\"" + value.replace("\"", "\"\"") + '"';
    }

    boolean asSwitch() throws OptionException {
        return asWord("on", "off").equals("on");
    }

    /** The value as one of {@code words}, in any case. True and false stand for on and off. */
    String asWord(String... words) throws OptionException {
        String word = switch (value.toLowerCase(Locale.ROOT)) {
            case "true" -> "on";
            case "false" -> "off";
            default -> value.toLowerCase(Locale.ROOT);
        };
        if (!Arrays.asList(words).contains(word)) {
            throw bad("that is not one of its values. " + Spelling.choose(word, List.of(words), ""));
        }
        return word;
    }

    String asText() throws OptionException {
        if (value.isEmpty()) {
            throw bad("it needs a value.");
        }
        return value;
    }

    Path asPath() throws OptionException {
        try {
            return file == null ? Path.of(asText()) : file.resolveSibling(asText());
        } catch (InvalidPathException e) {
            throw bad("that is not a path (" + e.getReason() + ").");
        }
    }

    /** What relative paths in the value are relative to. */
    Path directory() {
        return file == null ? Path.of("") : file.resolveSibling("");
    }

    String prefixDirectory(String relative) {
        return directory().toString().isEmpty() ? relative : directory() + "/" + relative;
    }

    boolean isSwitch() {
        return value.matches("(?i)on|off|true|false");
    }

    /** A number of events a second, written as in JFR's own {@code throttle} setting. */
    int asRateOrSwitch(int whenOn, int whenOff) throws OptionException {
        if (isSwitch()) {
            return asSwitch() ? whenOn : whenOff;
        }
        Matcher parts = Pattern.compile("(\\d{1,12})\\h*/\\h*([a-z]+)").matcher(value.toLowerCase(Locale.ROOT));
        TimeUnit unit = parts.matches() ? UNITS.get(parts.group(2)) : null;
        if (unit == null) {
            throw bad("that is not a rate. Write it like 200/s, or off.");
        }
        double perSecond = Double.parseDouble(parts.group(1)) * 1e9 / unit.toNanos(1);
        if (perSecond < 1 || perSecond > MAX_RATE) {
            throw bad("a rate is from 1/s to " + MAX_RATE + "/s. For no limit, write off.");
        }
        return (int) perSecond;
    }

    /** Null for off. */
    @Nullable
    Duration asDurationOrSwitch(Duration whenOn) throws OptionException {
        if (isSwitch()) {
            return asSwitch() ? whenOn : null;
        }
        return asDuration();
    }

    Duration asDuration() throws OptionException {
        Matcher parts = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?)\\h*([a-z]*)")
                .matcher(value.toLowerCase(Locale.ROOT).replaceAll("[µμ]", "u"));
        TimeUnit unit = parts.matches() ? UNITS.get(parts.group(2)) : null;
        if (unit != null) {
            return Duration.ofNanos(Math.round(Double.parseDouble(parts.group(1)) * unit.toNanos(1)));
        } else if (value.equals("0")) {
            return Duration.ZERO;
        }
        throw bad("that is not a duration. Write it like 500us or 10 ms, in ns, us, ms, s, m, h or d.");
    }

    /** Null for off. */
    @Nullable
    Duration asPositiveDurationOrOff() throws OptionException {
        if (isSwitch() && !asSwitch()) {
            return null;
        }
        Duration duration = asDuration();
        if (duration.isZero()) {
            throw bad("everything lasts that long. Give a duration above zero, like 500ms, or off.");
        }
        return duration;
    }

    CounterSpec asCounter() throws OptionException {
        return asCounter(asText());
    }

    CounterSpec asCounter(String part) throws OptionException {
        try {
            return CounterSpec.parse(part);
        } catch (IllegalArgumentException e) {
            throw bad(e.getMessage() + ".");
        }
    }
}
