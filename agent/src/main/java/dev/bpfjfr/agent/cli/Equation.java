package dev.bpfjfr.agent.cli;

import dev.bpfjfr.jmc.explain.Breakdown;
import dev.bpfjfr.jmc.explain.Breakdown.Part;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Writes a breakdown as a sum that adds up as it is printed. */
final class Equation {
    private static final int MOST_TERMS = 8;
    private static final long MILLISECOND = 1_000_000;

    private Equation() {}

    static String of(Breakdown breakdown) {
        long unit = breakdown.nanos() >= 10 * MILLISECOND ? MILLISECOND : breakdown.nanos() >= 10_000 ? 1000 : 1;
        long total = Math.round((double) breakdown.nanos() / unit);
        List<Part> parts = shortened(breakdown.parts());
        long[] amounts = round(parts, unit, total);
        List<String> terms = IntStream.range(0, parts.size())
                .filter(i -> amounts[i] > 0)
                .mapToObj(i -> amounts[i] + " " + parts.get(i).description() + sleeps(parts.get(i), unit))
                .toList();
        String left = "  " + total + (unit == MILLISECOND ? " ms " : unit == 1 ? " ns " : " us ");
        String indent = "\n" + " ".repeat(left.length());
        String oneLine = left + "= " + String.join(" + ", terms);
        return (oneLine.length() <= Terminal.COLUMNS ? oneLine : left + "= " + String.join(indent + "+ ", terms))
                + parts.stream()
                        .filter(part -> part.source() != null)
                        .findFirst()
                        .filter(longest -> longest.frame() != null)
                        .map(longest -> indent + "  stalled longest in " + longest.frame())
                        .orElse("");
    }

    private static String sleeps(Part part, long unit) {
        return part.awakeNanos() * 5 < part.nanos()
                ? ""
                : " (" + (part.nanos() - part.awakeNanos()) / unit + " asleep)";
    }

    private static List<Part> shortened(List<Part> parts) {
        if (parts.size() <= MOST_TERMS) {
            return parts;
        }
        List<Part> kept = new ArrayList<>(parts.subList(0, MOST_TERMS - 1));
        List<Part> rest = parts.subList(MOST_TERMS - 1, parts.size());
        kept.add(new Part(
                "in " + rest.size() + " other ways",
                rest.stream().mapToLong(Part::nanos).sum()));
        return kept;
    }

    /** Rounds all down, and then those up that lost the most, until the total is met. */
    private static long[] round(List<Part> parts, long unit, long total) {
        long[] amounts = parts.stream().mapToLong(part -> part.nanos() / unit).toArray();
        long missing =
                total - parts.stream().mapToLong(part -> part.nanos() / unit).sum();
        IntStream.range(0, amounts.length)
                .boxed()
                .sorted(Comparator.comparingLong(i -> -(parts.get(i).nanos() % unit)))
                .limit(missing)
                .forEach(i -> amounts[i]++);
        return amounts;
    }
}
