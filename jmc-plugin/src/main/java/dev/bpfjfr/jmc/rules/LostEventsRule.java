package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Coverage.Loss;
import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.Words;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;

/** Records were dropped, by the agent or by JFR, so the other verdicts may understate. */
public final class LostEventsRule extends KernelRule {
    private static final int MOST_NAMED = 4;
    private static final Limit RECORDS =
            Limit.number("LostEvents.records", "Lost records", "Warn at this many. Inform at any", 1000);

    public LostEventsRule() {
        super("LostEvents", "Lost Events", AGENT);
    }

    @Override
    List<Limit> limits() {
        return List.of(RECORDS);
    }

    @Override
    Verdict judge(Evidence evidence, IPreferenceValueProvider preferences) {
        List<Loss> losses = evidence.coverage().losses();
        long jfrBytes = evidence.rows("jdk.DataLoss")
                .mapToLong(loss -> loss.numberOr("amount", 0))
                .sum();
        if (losses.isEmpty() && jfrBytes == 0) {
            String blindSpot = evidence.coverage().disabled("bpf.DataLoss");
            return blindSpot == null ? Verdict.fine("No record was lost.") : Verdict.notApplicable(blindSpot);
        }
        List<String> parts = new ArrayList<>();
        losses.stream()
                .limit(MOST_NAMED)
                .forEach(loss ->
                        parts.add((loss.count() == 0 ? "uncounted records" : Words.count(loss.count(), "record"))
                                + " of " + Words.name(loss.source())));
        if (losses.size() > MOST_NAMED) {
            parts.add("records of " + Words.count(losses.size() - MOST_NAMED, "more source"));
        }
        if (jfrBytes > 0) {
            parts.add(jfrBytes + " bytes in JFR's own buffers");
        }
        return Verdict.of(
                Math.max(Verdict.NOTABLE, losses.stream().mapToLong(Loss::count).sum() / RECORDS.in(preferences)),
                "Lost: " + String.join(", ", parts) + ".",
                "Counts and totals of those events are too low.",
                (losses.isEmpty()
                                ? ""
                                : "Record less, with a higher threshold or a filter, or enlarge the object's buffer.")
                        + (jfrBytes > 0 ? " Give JFR more memory with -XX:FlightRecorderOptions:memorysize." : ""));
    }
}
