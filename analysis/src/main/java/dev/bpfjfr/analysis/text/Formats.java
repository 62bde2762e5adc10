package dev.bpfjfr.analysis.text;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How measurements and names are written in a sentence. */
public final class Formats {
    private static final int LONGEST_NAME = 160;
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final DateTimeFormatter TIME_OF_DAY = DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT);

    private Formats() {}

    public static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }

    public static String wholePercent(double share) {
        return share > 0 && share < 0.005 ? "under 1%" : Math.round(100 * share) + "%";
    }

    public static String duration(long nanos) {
        return duration((double) nanos);
    }

    public static String duration(double nanos) {
        int step = nanos < 1e3 ? 0 : nanos < 1e6 ? 1 : nanos < 1e9 ? 2 : 3;
        return String.format(
                Locale.ROOT,
                step == 0 ? "%.0f %s" : "%.1f %s",
                nanos / Math.pow(1000, step),
                List.of("ns", "us", "ms", "s").get(step));
    }

    /** In the reader's time zone. */
    public static String time(long epochNanos) {
        return TIME_OF_DAY.format(Instant.ofEpochSecond(0, epochNanos).atZone(ZoneId.systemDefault()));
    }

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /** Other people's text, kept to one line of visible characters. */
    public static String text(@Nullable String text) {
        if (text == null) {
            return "?";
        }
        // An export has millions of frames, and this is many times quicker than the pattern.
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < ' ' || text.charAt(i) > '~') {
                return INVISIBLE.matcher(text).replaceAll("?");
            }
        }
        return text;
    }

    /** As {@link #text}, with the middle of a long one left out. */
    public static String name(@Nullable String name) {
        return shortened(name, LONGEST_NAME);
    }

    /** Likewise, to so many characters and three dots. */
    public static String shortened(@Nullable String name, int length) {
        String text = text(name);
        return text.length() <= length + 3
                ? text
                : text.substring(0, length / 2) + "..." + text.substring(text.length() - length / 2);
    }
}
