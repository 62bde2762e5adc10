package dev.bpfjfr.analysis.text;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sentence or a clause, as a template and plain values. {@link English} makes text of it. */
public record Phrase(Template template, List<@Nullable Object> arguments) {}
