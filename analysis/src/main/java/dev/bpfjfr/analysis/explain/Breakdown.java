package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.text.Phrase;
import java.util.List;

/**
 * Where one event's time went.
 *
 * @param parts what no event covers, then the rest, longest first. They add up to the event's duration
 * @param notes what the reader should know before trusting the parts
 */
public record Breakdown(Occurrence event, List<Part> parts, List<Phrase> notes) {}
