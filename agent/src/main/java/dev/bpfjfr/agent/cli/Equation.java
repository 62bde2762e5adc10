package dev.bpfjfr.agent.cli;

import dev.bpfjfr.analysis.report.Term;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Writes a breakdown as a sum that adds up as it is printed. */
final class Equation {
    private static final int MOST_TERMS = 8;
    private static final long MILLISECOND = 1_000_000;

    private Equation() {}

    static String of(long nanos, List<Term> all) {
        long unit = nanos >= 10 * MILLISECOND ? MILLISECOND : nanos >= 10_000 ? 1000 : 1;
        long total = Math.round((double) nanos / unit);
        List<Term> terms = shortened(all);
        long[] amounts = round(terms, unit, total);
        List<String> texts = IntStream.range(0, terms.size())
                .filter(i -> amounts[i] > 0)
                .mapToObj(i -> amounts[i] + " " + terms.get(i).description() + sleeps(terms.get(i), unit))
                .toList();
        String left = "  " + total + (unit == MILLISECOND ? " ms " : unit == 1 ? " ns " : " us ");
        String indent = "\n" + " ".repeat(left.length());
        String oneLine = left + "= " + String.join(" + ", texts);
        return (oneLine.length() <= Terminal.COLUMNS ? oneLine : left + "= " + String.join(indent + "+ ", texts))
                + terms.stream()
                        .filter(term -> term.source() != null)
                        .findFirst()
                        .filter(longest -> longest.frame() != null)
                        .map(longest -> indent + "  stalled longest in " + longest.frame())
                        .orElse("");
    }

    private static String sleeps(Term term, long unit) {
        return term.awakeNanos() * 5 < term.nanos()
                ? ""
                : " (" + (term.nanos() - term.awakeNanos()) / unit + " asleep)";
    }

    private static List<Term> shortened(List<Term> terms) {
        if (terms.size() <= MOST_TERMS) {
            return terms;
        }
        List<Term> kept = new ArrayList<>(terms.subList(0, MOST_TERMS - 1));
        List<Term> rest = terms.subList(MOST_TERMS - 1, terms.size());
        kept.add(Term.others(rest));
        return kept;
    }

    /** Rounds all down, and then those up that lost the most, until the total is met. */
    private static long[] round(List<Term> terms, long unit, long total) {
        long[] amounts = terms.stream().mapToLong(term -> term.nanos() / unit).toArray();
        long missing =
                total - terms.stream().mapToLong(term -> term.nanos() / unit).sum();
        IntStream.range(0, amounts.length)
                .boxed()
                .sorted(Comparator.comparingLong(i -> -(terms.get(i).nanos() % unit)))
                .limit(missing)
                .forEach(i -> amounts[i]++);
        return amounts;
    }
}
