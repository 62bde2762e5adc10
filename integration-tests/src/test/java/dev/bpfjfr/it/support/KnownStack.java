package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Deep;
import dev.bpfjfr.it.apps.KnownStacks;
import dev.bpfjfr.it.apps.Ladder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;

/**
 * One of the agent's events, beside the frames that the workload says it had then. See {@link Deep}.
 *
 * @param truth from {@code Deep.act} outwards
 */
public record KnownStack(RecordedEvent event, List<String> truth) {
    private static final String TYPE = "test.KnownStack";
    private static final String ACT = Deep.class.getName() + ".act";

    /** The kernel's times and JFR's differ by less than this. */
    private static final Duration MARGIN = Duration.ofNanos(200_000);

    private static final List<String> RUNGS = Stream.of("climbFor", "rung1", "rung2", "rung3", "rung4")
            .map(method -> Ladder.class.getName() + "." + method)
            .toList();

    /** The events that carry a marked seek's offset, or its number, in that field. */
    public static List<KnownStack> ofSeeks(Recorded recorded, List<RecordedEvent> events, String field) {
        Map<Long, RecordedEvent> known = recorded.events(TYPE).stream()
                .collect(Collectors.toMap(event -> KnownStacks.MARK + event.getInt("number"), event -> event));
        return events.stream()
                .filter(event -> known.containsKey(event.getLong(field)))
                .map(event -> of(event, known.get(event.getLong(field))))
                .toList();
    }

    /** The events, of the workload's threads, whose middle lies well within a piece of work of that kind. */
    public static List<KnownStack> during(Recorded recorded, String kind, List<RecordedEvent> events) {
        NavigableMap<Instant, RecordedEvent> known = new TreeMap<>();
        recorded.where(TYPE, "kind", kind)
                .forEach(event -> known.put(event.getStartTime().plus(MARGIN), event));
        List<KnownStack> found = new ArrayList<>();
        for (RecordedEvent event : events) {
            Instant middle = event.getStartTime().plus(event.getDuration().dividedBy(2));
            Map.Entry<Instant, RecordedEvent> work = known.floorEntry(middle);
            if (work != null && middle.plus(MARGIN).isBefore(work.getValue().getEndTime())) {
                found.add(of(event, work.getValue()));
            }
        }
        return found;
    }

    public static KnownStack of(RecordedEvent event, RecordedEvent known) {
        List<String> truth = known.getString("frames").lines().toList();
        assertThat(truth).hasSizeGreaterThan(100);
        return new KnownStack(event, truth);
    }

    /** Empty if the event has no stack. */
    public List<String> frames() {
        return Objects.requireNonNullElse(event.getString("javaStack"), "")
                .lines()
                .toList();
    }

    /** Whether all the known frames are there, with their lines, below a frame of this method. */
    public boolean isExactBelow(String method) {
        List<String> frames = frames();
        return endsWithTruth(frames)
                && frames.subList(0, frames.size() - truth.size()).stream()
                        .anyMatch(frame -> method(frame).endsWith(method));
    }

    private boolean endsWithTruth(List<String> frames) {
        return frames.size() >= truth.size()
                && frames.subList(frames.size() - truth.size(), frames.size()).equals(truth);
    }

    /** For a thread in {@link Ladder}. The top frame may stand for methods that were inlined into it. */
    public boolean isRightBelowTop() {
        List<String> frames = frames();
        if (endsWithTruth(frames)) {
            List<String> rungs = new ArrayList<>(frames.stream()
                    .map(KnownStack::method)
                    .filter(RUNGS::contains)
                    .toList());
            Collections.reverse(rungs);
            return rungs.size() <= RUNGS.size() && rungs.equals(RUNGS.subList(0, rungs.size()));
        }
        int top = truth.size() - frames.size();
        return !frames.isEmpty()
                && top >= 0
                && method(frames.get(0)).equals(method(truth.get(top)))
                && frames.subList(1, frames.size()).equals(truth.subList(top + 1, truth.size()));
    }

    /** Whether the frames that it has of the known ones are right, even if the outer ones are cut off. */
    public boolean isRightAsFarAsItGoes() {
        List<String> frames = frames();
        int act = frames.stream().map(KnownStack::method).toList().indexOf(ACT);
        return act >= 0
                && frames.size() - act <= truth.size()
                && frames.subList(act, frames.size()).equals(truth.subList(0, frames.size() - act));
    }

    private static String method(String frame) {
        return frame.replaceFirst(":\\d+$", "");
    }

    /** At least that share of them is right, and prints the figures. Returns those that have a stack and are not right. */
    public static List<KnownStack> assertShare(
            String what, List<KnownStack> all, int percent, Predicate<KnownStack> isRight) {
        List<KnownStack> others = all.stream().filter(isRight.negate()).toList();
        List<KnownStack> wrong =
                others.stream().filter(stack -> !stack.frames().isEmpty()).toList();
        String figures =
                "%s: %d of %d right, %d wrong".formatted(what, all.size() - others.size(), all.size(), wrong.size());
        System.out.println(figures);
        assertThat(all).as(what).isNotEmpty();
        assertThat(100L * (all.size() - others.size()))
                .as(
                        "%s, such as %s",
                        figures,
                        (wrong.isEmpty() ? others : wrong).stream().limit(2).toList())
                .isGreaterThanOrEqualTo((long) percent * all.size());
        return wrong;
    }

    /** 95% are right. An earlier call's return address can mislead the search for an interrupted frame's caller, but seldom. */
    public static void assertNearlyAll(String what, List<KnownStack> all, Predicate<KnownStack> isRight) {
        assertThat(assertShare(what, all, 95, isRight)).as(what).hasSizeLessThanOrEqualTo(2 + all.size() / 500);
    }

    /** 99% are exact, and the others have no stack. */
    public static void assertExact(String what, List<KnownStack> all, String method) {
        assertThat(assertShare(what, all, 99, stack -> stack.isExactBelow(method)))
                .as(what)
                .isEmpty();
    }
}
