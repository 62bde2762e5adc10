package dev.bpfjfr.analysis.model;

import org.jspecify.annotations.Nullable;

/** Reads the lists of waits and mounts: lines of numbers with spaces between. They have a thousand lines a second. */
final class NumberLines {
    private final String text;
    private int at;

    NumberLines(@Nullable String text) {
        this.text = text == null ? "" : text;
    }

    boolean hasLine() {
        return at < text.length();
    }

    /** Whether the current line has anything left. */
    boolean hasMore() {
        return hasLine() && text.charAt(at) != '\n';
    }

    void nextLine() {
        int end = text.indexOf('\n', at);
        at = end < 0 ? text.length() : end + 1;
    }

    /** Skips that character if it comes next. */
    boolean skip(char wanted) {
        boolean found = hasLine() && text.charAt(at) == wanted;
        at += found ? 1 : 0;
        return found;
    }

    long next() {
        skip(' ');
        boolean isNegative = skip('-');
        int start = at;
        long value = 0;
        for (char digit; hasLine() && (digit = text.charAt(at)) >= '0' && digit <= '9'; at++) {
            value = 10 * value + digit - '0';
        }
        if (at == start) {
            throw new NumberFormatException("a list lacks a number at " + at);
        }
        return isNegative ? -value : value;
    }
}
