package dev.bpfjfr.agent.cli;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.interval.Interval;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.Comparator;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;

/** The value of {@code --from} or {@code --to}. Most forms mean an instant only once the recording's extent is known. */
record Moment(String text, ToLongFunction<Interval> in, boolean needsExtent) {
    private static final Pattern OFFSET = Pattern.compile("([+-]?)(\\d{1,9}(?:\\.\\d+)?) ?(ms|s|m|h)");
    private static final Map<String, Double> UNITS = Map.of("ms", 1e6, "s", 1e9, "m", 60e9, "h", 3600e9);

    static final class Converter implements CommandLine.ITypeConverter<Moment> {
        @Override
        public Moment convert(String text) {
            try {
                return parse(text.strip(), ZoneId.systemDefault());
            } catch (DateTimeParseException | ArithmeticException e) {
                throw new CommandLine.TypeConversionException(
                        "'" + text + "' is no time. Give a time of day as 14:03:20.5,"
                                + " an instant as 2026-03-01T14:03:20Z, or 30s from the start, or -30s from the end.");
            }
        }
    }

    static Moment parse(String text, ZoneId zone) {
        Matcher offset = OFFSET.matcher(text);
        if (offset.matches()) {
            // Bounded, so that a sum with an instant cannot overflow.
            long nanos = (long)
                    Math.min(1e18, Double.parseDouble(offset.group(2)) * requireNonNull(UNITS.get(offset.group(3))));
            boolean fromEnd = offset.group(1).equals("-");
            return new Moment(text, recording -> fromEnd ? recording.end() - nanos : recording.start() + nanos, true);
        } else if (!text.contains("-")) {
            LocalTime time = LocalTime.parse(text.indexOf(':') == 1 ? "0" + text : text);
            return new Moment(text, recording -> nearest(time, recording, zone), true);
        }
        TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME.parseBest(
                text.replace(' ', 'T'), ZonedDateTime::from, LocalDateTime::from);
        long instant = nanos(parsed instanceof LocalDateTime local ? local.atZone(zone) : (ZonedDateTime) parsed);
        return new Moment(text, recording -> instant, false);
    }

    /** That time of day on the date that puts it nearest to the recording's middle, which may span midnight. */
    private static long nearest(LocalTime time, Interval recording, ZoneId zone) {
        ZonedDateTime sameDay =
                Instant.ofEpochSecond(0, recording.middle()).atZone(zone).with(time);
        return Stream.of(sameDay, sameDay.minusDays(1), sameDay.plusDays(1))
                .map(Moment::nanos)
                .min(Comparator.comparingLong(each -> Math.abs(each - recording.middle())))
                .orElseThrow();
    }

    private static long nanos(ZonedDateTime time) {
        return Duration.between(Instant.EPOCH, time.toInstant()).toNanos();
    }
}
