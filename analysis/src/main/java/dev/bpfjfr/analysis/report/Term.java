package dev.bpfjfr.analysis.report;

import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One term of the sum that {@code explain} prints: a leaf of a breakdown, in words.
 *
 * @param source the type of the events that show it; null if none does
 * @param frame the Java code that was stalled, if that is known
 */
public record Term(
        @Nullable String source,
        String description,
        long nanos,
        long awakeNanos,
        @Nullable String frame) {
    /** What no event covers, then the rest, longest first. They add up to the event's duration. */
    public static List<Term> of(Breakdown breakdown) {
        Map<Phrase, Term> leaves = new LinkedHashMap<>();
        breakdown.parts().forEach(part -> addLeaves(part, Phrases.of(part.activity()), leaves));
        List<Term> terms = new ArrayList<>(leaves.values());
        terms.sort(Comparator.comparingLong(term -> term.source == null ? Long.MIN_VALUE : -term.nanos));
        return terms;
    }

    /** One term in place of several. */
    public static Term others(List<Term> terms) {
        return new Term(
                null,
                English.of(Template.IN_OTHER_WAYS.of(terms.size())),
                terms.stream().mapToLong(Term::nanos).sum(),
                0,
                null);
    }

    /** Parts can differ in what their description leaves out, such as a cause that only some stalls show. */
    private static void addLeaves(Part part, Phrase description, Map<Phrase, Term> terms) {
        long own = part.nanos();
        for (Part child : part.parts()) {
            addLeaves(child, Template.MEANWHILE.of(description, Phrases.of(child.activity())), terms);
            own -= child.nanos();
        }
        if (own > 0) {
            String frame = JavaStacks.applicationFrame(part.stack());
            terms.merge(
                    description,
                    new Term(
                            part.activity().source(),
                            English.of(description),
                            own,
                            part.awakeNanos(),
                            frame == null ? null : Formats.name(frame)),
                    Term::plus);
        }
    }

    private Term plus(Term other) {
        return new Term(
                source,
                description,
                nanos + other.nanos,
                awakeNanos + other.awakeNanos,
                frame != null ? frame : other.frame);
    }
}
