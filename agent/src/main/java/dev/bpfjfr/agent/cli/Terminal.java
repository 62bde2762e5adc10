package dev.bpfjfr.agent.cli;

import dev.bpfjfr.protocol.layout.Json;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the commands print. Names in a recording are other people's text, and must not steer the terminal. */
final class Terminal {
    static final int COLUMNS = 110;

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

    /** Breaks between words, and starts each further line with as many spaces as the prefix is long. */
    static String wrap(String prefix, String text) {
        StringJoiner lines = new StringJoiner("\n" + " ".repeat(prefix.length()), prefix, "");
        String line = "";
        for (String word : text.split(" ", -1)) {
            if (!line.isEmpty() && prefix.length() + line.length() + 1 + word.length() > COLUMNS) {
                lines.add(line);
                line = "";
            }
            line = line.isEmpty() ? word : line + " " + word;
        }
        return lines.add(line).toString();
    }
}
