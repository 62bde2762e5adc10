package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.text.Phrase;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one event's time went.
 *
 * @param parts what nothing accounts for, then the rest, longest first. They add up to the event's duration
 * @param notes what the reader should know before trusting the parts
 */
public record Breakdown(Occurrence event, List<Part> parts, List<Phrase> notes) {
    /** The parts of several events, added up, longest first. */
    public static List<Part> sum(List<Breakdown> breakdowns) {
        return PartTree.sum(
                breakdowns.stream().flatMap(each -> each.parts.stream()).toList());
    }

    /** Two lists of parts, added up, longest first. */
    public static List<Part> sum(List<Part> some, List<Part> more) {
        return PartTree.sum(Stream.concat(some.stream(), more.stream()).toList());
    }

    /** The largest of some parts, once the waits for one lock are added up whoever held it. Null if there is none. */
    public static @Nullable Part main(List<Part> parts) {
        return PartTree.sum(parts.stream()
                        .map(part -> part.activity() instanceof Activity.Waiting wait
                                ? part.with(wait.withoutHolder())
                                : part)
                        .toList())
                .stream()
                .findFirst()
                .orElse(null);
    }
}
