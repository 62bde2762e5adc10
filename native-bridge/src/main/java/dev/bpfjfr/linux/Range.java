package dev.bpfjfr.linux;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An inclusive range in the kernel's list syntax, {@code 0,3-4}. */
public record Range(int first, int last) {
    public Range {
        if (first < 0 || last < first) {
            throw new IllegalArgumentException(first + "-" + last + " is not an ascending range");
        }
    }

    /** @throws IllegalArgumentException if {@code text} is not such a list */
    public static List<Range> parseList(String text) {
        List<Range> ranges = new ArrayList<>();
        for (String part : text.split(",", -1)) {
            String[] ends = part.split("-", 2);
            ranges.add(new Range(Integer.parseInt(ends[0].strip()), Integer.parseInt(ends[ends.length - 1].strip())));
        }
        return List.copyOf(ranges);
    }

    public Stream<Integer> numbers() {
        return IntStream.rangeClosed(first, last).boxed();
    }
}
