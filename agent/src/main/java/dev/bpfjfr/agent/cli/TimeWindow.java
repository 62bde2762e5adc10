package dev.bpfjfr.agent.cli;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.text.Formats;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The options that choose a time in a recording. */
final class TimeWindow {
    @CommandLine.Option(
            names = "--from",
            paramLabel = "TIME",
            converter = Moment.Converter.class,
            description = "Leave out what ends before this: 14:03:20, 2026-03-01T14:03:20Z, 30s, or -30s from the end.")
    @Nullable
    Moment from;

    @CommandLine.Option(
            names = "--to",
            paramLabel = "TIME",
            converter = Moment.Converter.class,
            description = "Leave out what starts after this.")
    @Nullable
    Moment to;

    /** A time that depends on the recording's extent takes a pass of its own. */
    Interval in(EventSource recording) throws RecordingException {
        Coverage extent = new Coverage(Interval.Span.ALWAYS);
        if ((from != null && from.needsExtent()) || (to != null && to.needsExtent())) {
            recording.read(Interval.Span.ALWAYS, extent);
        }
        long start = from == null ? Interval.Span.ALWAYS.start() : from.in().applyAsLong(extent);
        long end = to == null ? Interval.Span.ALWAYS.end() : to.in().applyAsLong(extent);
        if (start > end) {
            throw new RecordingException("Cannot choose events: --from is " + Formats.time(start)
                    + ", which is after --to, " + Formats.time(end) + ". Swap them.");
        }
        return new Interval.Span(start, end);
    }

    /** Makes the first pass over that time, which must have some of the recording in it. */
    RecordingSummary summarize(EventSource recording) throws RecordingException {
        Interval window = in(recording);
        if (window.nanos() == 0) {
            throw new RecordingException(
                    "Cannot choose that time: --from and --to are the same instant. Give a later --to.");
        }
        RecordingSummary summary = RecordingSummary.of(recording, window);
        Interval extent = summary.coverage().extent();
        if ((from != null || to != null)
                && (window.overlap(extent) <= 0 || recording.extents().stream().noneMatch(window::overlaps))) {
            throw new RecordingException("Cannot choose that time: the recording runs from "
                    + Instant.ofEpochSecond(0, extent.start()) + " to " + Instant.ofEpochSecond(0, extent.end())
                    + ", and has nothing then. Give --from and --to a time in which it was recording.");
        }
        return summary;
    }
}
