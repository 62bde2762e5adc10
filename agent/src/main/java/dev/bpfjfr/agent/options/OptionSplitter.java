package dev.bpfjfr.agent.options;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Splits the agent's argument at the commas that are outside quotes, brackets and a counter's slashes. */
final class OptionSplitter {
    private final String text;
    private int position;

    private OptionSplitter(String text) {
        this.text = text;
    }

    static List<Option> split(String text) throws OptionException {
        OptionSplitter splitter = new OptionSplitter(text);
        List<Option> options = new ArrayList<>();
        while (splitter.position < text.length()) {
            int start = splitter.position;
            String key = splitter.readUntil("=,", false);
            if (splitter.position < text.length() && text.charAt(splitter.position) == '=') {
                splitter.position++;
                options.add(new Option(key, splitter.readUntil(",", takesCounter(key))));
            } else if (!key.isEmpty()) {
                throw new OptionException(
                        text.substring(start, splitter.position),
                        "it has no '='. " + Keys.suggest(key)
                                + " If a value holds a comma, put it in double quotes that reach the JVM.");
            }
            splitter.position++;
        }
        return options;
    }

    private static boolean takesCounter(String key) {
        String lower = key.toLowerCase(Locale.ROOT);
        return lower.startsWith("counter") || (lower.startsWith("maps.") && lower.contains(".event"));
    }

    /** Reads up to an unprotected stop character. Blanks at either end are dropped, unless they are quoted. */
    private String readUntil(String stops, boolean slashesProtect) throws OptionException {
        int start = position;
        StringBuilder read = new StringBuilder();
        int keep = 0;
        int brackets = 0;
        boolean inSlashes = false;
        for (; position < text.length(); position++) {
            char c = text.charAt(position);
            if (c == '"') {
                readQuoted(read, start);
                keep = read.length();
                continue;
            } else if (brackets == 0 && !inSlashes && stops.indexOf(c) >= 0) {
                break;
            }
            brackets = Math.max(0, brackets + (c == '[' ? 1 : 0) - (c == ']' ? 1 : 0));
            inSlashes ^= slashesProtect && c == '/';
            if (!Character.isWhitespace(c)) {
                keep = read.append(c).length();
            } else if (!read.isEmpty()) {
                read.append(c);
            }
        }
        if (brackets > 0 || inSlashes) {
            throw unclosed(start, inSlashes ? '/' : '[');
        }
        return read.substring(0, keep);
    }

    /** Leaves the position on the closing quote. Two quotes in a row stand for one. */
    private void readQuoted(StringBuilder read, int start) throws OptionException {
        while (true) {
            int close = text.indexOf('"', position + 1);
            if (close < 0) {
                throw unclosed(start, '"');
            }
            read.append(text, position + 1, close);
            position = close;
            if (!text.startsWith("\"", close + 1)) {
                return;
            }
            read.append('"');
            position++;
        }
    }

    private OptionException unclosed(int start, char opener) {
        return new OptionException(
                text.substring(text.lastIndexOf(',', start - 1) + 1),
                "its " + opener + " is never closed. Close it, or put the value in double quotes.");
    }
}
