package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;

/** {@code FUNCTION} or {@code FUNCTION+OFFSET}. */
record Location(String function, long offset) {
    static Location parse(String text) throws BpfException {
        int plus = text.lastIndexOf('+');
        if (plus < 0) {
            return new Location(text, 0);
        }
        try {
            return new Location(text.substring(0, plus), Long.decode(text.substring(plus + 1)));
        } catch (NumberFormatException e) {
            throw new BpfException(
                    "probe " + text,
                    "the offset is not a number",
                    "Write it like " + text.substring(0, plus) + "+0x10.");
        }
    }
}
