package dev.bpfjfr.linux;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds what the user may have meant by a name that does not exist. */
public final class Spelling {
    private static final int MOST_SUGGESTIONS = 3;
    private static final int MOST_LISTED = 16;

    private Spelling() {}

    /** "Did you mean ...? " if any of {@code known} is close, else nothing. */
    public static String didYouMean(String wrong, Collection<String> known) {
        int tolerance = Math.max(2, wrong.length() / 3);
        List<String> close = known.stream()
                .filter(name -> name.contains(wrong)
                        || (Math.abs(name.length() - wrong.length()) <= tolerance
                                && distance(wrong, name) <= tolerance))
                .distinct()
                .sorted(byDistanceFrom(wrong))
                .limit(MOST_SUGGESTIONS)
                .toList();
        return close.isEmpty() ? "" : "Did you mean " + String.join(" or ", close) + "? ";
    }

    /** A remedy that suggests close names and lists the valid ones. Returns {@code none} if {@code known} is empty. */
    public static String choose(String wrong, Collection<String> known, String none) {
        if (known.isEmpty()) {
            return none;
        }
        String listed = known.stream().limit(MOST_LISTED).collect(Collectors.joining(", "));
        return didYouMean(wrong, known) + "Use one of: " + listed + (known.size() > MOST_LISTED ? ", ..." : ".");
    }

    public static String nearest(String wrong, Collection<String> known) {
        return Collections.min(known, byDistanceFrom(wrong));
    }

    private static Comparator<String> byDistanceFrom(String wrong) {
        return Comparator.<String>comparingInt(name -> distance(wrong, name)).thenComparing(Comparator.naturalOrder());
    }

    /** Levenshtein distance, ignoring case. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < to.length(); j++) {
                int replaced = diagonal + (from.regionMatches(true, i, to, j, 1) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[to.length()];
    }
}
