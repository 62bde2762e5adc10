package dev.bpfjfr.analysis.report;

import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.InnermostFrames;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.rules.Analysis;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The JVM's own events of waits for locks, sockets and files, added up. A recording without the agent has no others. */
final class JvmWaitTotals implements Analysis.Visitor {
    /** A server's clients each have a port of their own. */
    private static final int MOST_SITES = 10_000;

    private record Site(Activity.Waiting activity, @Nullable String frame) {}

    private final Map<Site, Long> bySite = new LinkedHashMap<>();
    private final Map<String, Long> byCause = new TreeMap<>();

    @Override
    public void visit(RecordingModel model, Explainer explainer) {
        if (model.coverage().hasAgent()) {
            return;
        }
        InnermostFrames frames = new InnermostFrames();
        model.threads()
                .waits()
                .forEach((thread, waits) -> waits.stream()
                        .filter(wait -> (wait.isForExclusiveLock()
                                        || !wait.activity().kind().isAsleepThroughout())
                                && model.owns(wait))
                        .forEach(wait -> {
                            Activity.Waiting was = wait.activity();
                            Site site = new Site(was.withoutHolder(), frames.of(wait.stack()));
                            long nanos =
                                    wait.clippedTo(model.summary().window()).nanos();
                            byCause.merge(was.cause().id(), nanos, Long::sum);
                            // Outside any event of the application's, a read is as likely to be a wait for a client's
                            // next request.
                            boolean mayBeIdle = was.kind() == JvmWait.SOCKET_READ
                                    && !model.requests().overlap(thread, wait);
                            if (!mayBeIdle && (bySite.size() < MOST_SITES || bySite.containsKey(site))) {
                                bySite.merge(site, nanos, Long::sum);
                            }
                        }));
    }

    Phrase headline() {
        return bySite.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(most -> {
                    Phrase doing = Phrases.of(most.getKey().activity);
                    String frame = most.getKey().frame;
                    return Template.ONLY_THE_JVM_WAITED.of(
                            most.getValue(), frame == null ? doing : Template.LOCATED.of(doing, frame));
                })
                .orElse(Template.ONLY_THE_JVM.of());
    }

    /** Most time first. */
    List<Phrase> byCause() {
        return byCause.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(cause -> Template.CAUSE_TOTAL.of(cause.getKey(), cause.getValue()))
                .toList();
    }
}
