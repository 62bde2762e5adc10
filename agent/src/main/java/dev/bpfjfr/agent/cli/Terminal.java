package dev.bpfjfr.agent.cli;

import dev.bpfjfr.layout.Json;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the commands print. Names in a recording are other people's text, and must not steer the terminal. */
final class Terminal {
    private Terminal() {}

    static void print(String text) {
        System.out.println(harmless(text));
    }

    static String harmless(String text) {
        return text.replace('\t', ' ').replaceAll("[\\p{Cc}\\p{Cf}&&[^\\n]]", "?");
    }

    /** For a name that has to stay on its line. */
    static String oneLine(@Nullable Object value) {
        return value == null ? "-" : value.toString().replace('\n', '?');
    }

    static String json(Json.Content content) {
        String text = Json.text(json -> {
            json.setIndent("  ");
            content.writeTo(json);
        });
        // Gson leaves the second range of control codes as it is.
        return Pattern.compile("[\\x7f-\\x9f]")
                .matcher(text)
                .replaceAll(code -> "\\\\u%04x".formatted((int) code.group().charAt(0)));
    }

    /** @param alignments for each column, {@code l} or {@code r} */
    static String table(String alignments, List<List<String>> rows) {
        int[] widths = IntStream.range(0, alignments.length())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        StringJoiner table = new StringJoiner("\n");
        for (List<String> row : rows) {
            StringJoiner line = new StringJoiner("  ");
            for (int column = 0; column < widths.length; column++) {
                String padding = " ".repeat(widths[column] - row.get(column).length());
                line.add(alignments.charAt(column) == 'r' ? padding + row.get(column) : row.get(column) + padding);
            }
            table.add(line.toString().stripTrailing());
        }
        return table.toString();
    }

    static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }

    static String duration(double nanos) {
        int step = nanos < 1e3 ? 0 : nanos < 1e6 ? 1 : nanos < 1e9 ? 2 : 3;
        return String.format(
                Locale.ROOT,
                step == 0 ? "%.0f %s" : "%.1f %s",
                nanos / Math.pow(1000, step),
                List.of("ns", "us", "ms", "s").get(step));
    }
}
