package dev.bpfjfr.analysis.report;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.explain.PartPhrases;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One line of the tree that {@code explain} prints: a part of a breakdown, in words.
 *
 * @param source the type of the events that show it; null if none does
 * @param frame the innermost frame of the stack outside the JDK, which may be a library's
 * @param applicationFrame the innermost that is the application's own
 */
public record Term(
        Part part,
        @Nullable String source,
        String description,
        @Nullable String frame,
        @Nullable String applicationFrame,
        List<Term> parts) {

    /** What nothing accounts for, then the rest, longest first. */
    public static List<Term> of(List<Part> parts, @Nullable String mainClass, @Nullable String eventStack) {
        List<Term> terms = new ArrayList<>();
        for (Part part : parts) {
            if (part.activity() instanceof Activity.AwaitingThread) {
                // One term for each stall of a thread that a pause waited for.
                for (Term stall : of(part.parts(), mainClass, eventStack)) {
                    Part inner = stall.part;
                    terms.add(new Term(
                            inner.as(part.activity()),
                            stall.source,
                            English.of(
                                    Template.MEANWHILE.of(Phrases.of(part.activity()), Phrases.of(inner.activity()))),
                            stall.frame,
                            stall.applicationFrame,
                            List.of(stall)));
                }
                continue;
            }
            boolean ofEvent = part.location() != null && part.location().of() == Part.Location.Of.EVENT;
            String stack = ofEvent ? null : part.stack();
            terms.add(new Term(
                    part,
                    part.source(),
                    English.of(PartPhrases.of(part)),
                    name(JavaStacks.innermostOutsideJdk(stack)),
                    name(JavaStacks.applicationFrame(stack, mainClass, eventStack)),
                    of(part.parts(), mainClass, eventStack)));
        }
        terms.sort(Comparator.comparingLong(term -> term.part.activity() instanceof Activity.Unrecorded unrecorded
                        && unrecorded != Activity.Unrecorded.UNSAMPLED
                ? Long.MIN_VALUE
                : -term.nanos()));
        return terms;
    }

    private static @Nullable String name(@Nullable String frame) {
        return frame == null ? null : Formats.name(frame);
    }

    public long nanos() {
        return part.nanos();
    }

    /** The file, peer, lock, process or method; for a wait for another thread's work or its carrier, that thread. */
    public @Nullable String subject() {
        Part.Awaited awaited = part.awaited();
        return awaited != null
                        && (part.cause().equals(CauseId.THREAD) || part.cause().equals(CauseId.CARRIER))
                ? awaited.thread().name()
                : PartPhrases.subject(part.activity());
    }

    /** Where the awaited thread ended the wait: its innermost frame outside the JDK, if it has one. */
    private @Nullable String wakerFrame() {
        String innermost = part.awaited() == null
                ? null
                : JavaStacks.innermostOutsideJdk(part.awaited().stack());
        return innermost == null || JavaStacks.isInJdk(innermost) ? null : name(innermost);
    }

    /** Its line, after the amount. The function writes a time as the amount is written. */
    public String text(LongFunction<String> time) {
        boolean repeats = part.count() > 1
                && !part.cause().equals(CauseId.CPU)
                && !description.startsWith("in " + part.count() + " ");
        String waker = wakerFrame();
        return description
                + (repeats ? " (" + part.count() + " times)" : "")
                + (part.awakeNanos() * 5 < part.nanos()
                        ? ""
                        : " (" + time.apply(part.nanos() - part.awakeNanos()) + " asleep)")
                + where()
                + (waker == null ? "" : ", woken from " + JavaStacks.shortened(waker));
    }

    private String where() {
        Part.Location location = part.location();
        boolean onCpu = part.cause().equals(CauseId.CPU);
        if (location == null || frame == null || (onCpu && !parts.isEmpty())) {
            return "";
        }
        String in = location.of() == Part.Location.Of.SIMILAR_WAITS ? ", usually in " : ", in ";
        return (onCpu ? "" : in + JavaStacks.shortened(frame))
                + (applicationFrame == null || applicationFrame.equals(frame)
                        ? ""
                        : ", from " + JavaStacks.shortened(applicationFrame));
    }

    public void writeMembers(JsonWriter json) throws IOException {
        Part.Location location = part.location();
        Part.Awaited awaited = part.awaited();
        Activity.Stalled inKernel = part.activity() instanceof Activity.Stalled stalled ? stalled : null;
        WaitDetail detail = inKernel == null ? null : inKernel.detail();
        json.name("source").value(source).name("description").value(description);
        json.name("nanos").value(nanos()).name("awakeNanos").value(part.awakeNanos());
        json.name("frame").value(frame).name("applicationFrame").value(applicationFrame);
        json.name("cause").value(part.cause().id()).name("subject").value(subject());
        json.name("detail").value(detail == null ? null : detail.id());
        json.name("timedOut").value(PartPhrases.timedOut(part.activity()));
        json.name("thread")
                .value(awaited != null ? awaited.thread().name() : inKernel == null ? null : inKernel.holder());
        json.name("count").value(part.count()).name("estimate").value(part.isEstimate());
        Json.writeTexts(
                json.name("stack"),
                location == null ? List.of() : location.stack().lines().toList());
        json.name("stackOf")
                .value(
                        location == null
                                ? null
                                : location.of().name().toLowerCase(Locale.ROOT).replace('_', '-'));
        String waker = awaited == null ? null : awaited.stack();
        Json.writeTexts(
                json.name("wakerStack"),
                waker == null ? List.of() : waker.lines().toList());
        Json.writeObjects(json.name("parts"), parts, (inner, term) -> term.writeMembers(inner));
    }
}
