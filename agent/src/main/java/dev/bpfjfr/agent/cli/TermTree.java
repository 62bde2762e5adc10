package dev.bpfjfr.agent.cli;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.report.Term;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Template;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Writes a breakdown as a tree, whose first level adds up as it is printed. */
final class TermTree {
    private static final int MOST_TERMS = 8;
    private static final int MOST_INNER_TERMS = 4;
    private static final long MILLISECOND = 1_000_000;
    private static final String INDENT = "    ";

    /** An inner term under this share of the whole is left out. */
    private static final double LEAST_SHARE = 0.01;

    private final long nanos;
    private final long unit;
    private final int width;
    private final StringJoiner lines = new StringJoiner("\n");
    private boolean hasEstimates;

    TermTree(long nanos, List<Term> terms) {
        this.nanos = nanos;
        unit = nanos >= 10 * MILLISECOND ? MILLISECOND : nanos >= 10_000 ? 1000 : 1;
        long total = Math.round((double) nanos / unit);
        width = Long.toString(total).length() + INDENT.length();
        int shown = terms.size() <= MOST_TERMS ? terms.size() : MOST_TERMS - 1;
        long[] each =
                Arrays.copyOf(terms.stream().limit(shown).mapToLong(Term::nanos).toArray(), shown + 1);
        each[shown] = terms.stream().skip(shown).mapToLong(Term::nanos).sum();
        long[] amounts = round(each, total);
        for (int i = 0; i < shown; i++) {
            add(terms.get(i), amounts[i], "");
        }
        if (amounts[shown] > 0) {
            addLine("", Long.toString(amounts[shown]), English.of(Template.IN_OTHER_WAYS.of(terms.size() - shown)));
        }
    }

    /** The duration, in the unit of the lines. */
    String total() {
        return Math.round((double) nanos / unit) + (unit == MILLISECOND ? " ms" : unit == 1 ? " ns" : " us");
    }

    String lines() {
        return lines.toString();
    }

    boolean hasEstimates() {
        return hasEstimates;
    }

    private void add(Term term, long amount, String indent) {
        if (amount == 0) {
            return;
        }
        Part part = term.part();
        hasEstimates |= part.isEstimate();
        addLine(indent, (part.isEstimate() ? "~" : "") + amount, term.text(asleep -> Long.toString(asleep / unit)));
        // The description of a thread that a pause waited for holds its one part.
        if (!(part.activity() instanceof Activity.AwaitingThread)) {
            term.parts().stream()
                    .limit(MOST_INNER_TERMS)
                    .filter(inner -> inner.nanos() >= LEAST_SHARE * nanos)
                    .forEach(inner -> add(inner, Math.min(amount, inner.nanos() / unit), indent + INDENT));
        }
    }

    private void addLine(String indent, String amount, String text) {
        lines.add(Terminal.wrap(indent + " ".repeat(Math.max(0, width - amount.length())) + amount + " ", text));
    }

    /** Rounds all down, and then those up that lost the most, until the total is met. */
    private long[] round(long[] each, long total) {
        long[] amounts = LongStream.of(each).map(part -> part / unit).toArray();
        IntStream.range(0, each.length)
                .boxed()
                .sorted(Comparator.comparingLong(i -> -(each[i] % unit)))
                .limit(Math.max(0, total - LongStream.of(amounts).sum()))
                .forEach(i -> amounts[i]++);
        return amounts;
    }
}
