package dev.bpfjfr.analysis.text;

import dev.bpfjfr.analysis.model.Stall;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes text of phrases. A string in a phrase is other people's text, and is kept to one line of visible characters. */
public final class English {
    private static final Pattern SLOT = Pattern.compile("\\{(\\d)(?::([^}]+))?}");
    private static final String COUNT = "count ";

    private English() {}

    public static String of(Phrase phrase) {
        return SLOT.matcher(phrase.template().text)
                .replaceAll(slot -> Matcher.quoteReplacement(
                        format(phrase.arguments().get(Integer.parseInt(slot.group(1))), slot.group(2))));
    }

    public static @Nullable String ofNullable(@Nullable Phrase phrase) {
        return phrase == null ? null : of(phrase);
    }

    public static List<String> each(List<Phrase> phrases) {
        return phrases.stream().map(English::of).toList();
    }

    /** The sentences in a row, each once. Null if there is none. */
    public static @Nullable String paragraph(List<Phrase> sentences) {
        return sentences.isEmpty()
                ? null
                : sentences.stream().map(English::of).distinct().collect(Collectors.joining(" "));
    }

    private static String format(@Nullable Object value, @Nullable String format) {
        if (format == null || value == null) {
            return plain(value);
        } else if (format.startsWith(COUNT)) {
            return Formats.count(((Number) value).longValue(), format.substring(COUNT.length()));
        }
        return switch (format) {
            case "duration" -> Formats.duration(((Number) value).doubleValue());
            case "percent" -> Formats.percent(((Number) value).doubleValue());
            case "whole percent" -> Formats.wholePercent(((Number) value).doubleValue());
            case "decimal" -> String.format(Locale.ROOT, "%.2f", ((Number) value).doubleValue());
            case "time" ->
                Formats.time(value instanceof Stall stall ? stall.whole().start() : ((Number) value).longValue());
            case "thread" -> plain(value instanceof Stall stall ? stall.thread().name() : value);
            case "first line" -> Formats.text(value.toString().replaceFirst("(?s)\\n.*", " ..."));
            case "verbatim" -> value.toString();
            default -> throw new IllegalArgumentException("There is no format '" + format + "'");
        };
    }

    private static String plain(@Nullable Object value) {
        if (value instanceof Phrase phrase) {
            return of(phrase);
        } else if (value instanceof List<?> list) {
            return list.stream().map(English::plain).collect(Collectors.joining(", "));
        }
        return Formats.name(value == null ? null : value.toString());
    }
}
