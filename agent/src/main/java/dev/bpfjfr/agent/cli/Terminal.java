package dev.bpfjfr.agent.cli;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.protocol.layout.Json;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the commands print. Names in a recording are other people's text, and must not steer the terminal. */
final class Terminal {
    static final int COLUMNS = 110;

    private static final Pattern SECOND_CONTROL_CODES = Pattern.compile("[\\x7f-\\x9f]");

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

    /** As it is made, since the stacks of many endpoints can be too much to hold twice. */
    static void printJson(Json.Content content) {
        printJson(content, System.out::print);
    }

    static void printJson(Json.Content content, Consumer<String> out) {
        Writer escaping = new Writer() {
            @Override
            public void write(char[] text, int start, int length) {
                // Gson leaves the second range of control codes as it is.
                out.accept(SECOND_CONTROL_CODES
                        .matcher(new String(text, start, length))
                        .replaceAll(
                                code -> "\\\\u%04x".formatted((int) code.group().charAt(0))));
            }

            @Override
            public void flush() {}

            @Override
            public void close() {
                out.accept(System.lineSeparator());
            }
        };
        try (JsonWriter json = new JsonWriter(new BufferedWriter(escaping))) {
            json.setIndent("  ");
            content.writeTo(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
