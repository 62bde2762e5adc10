package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.text.Template;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Judges one aspect of a recording. */
public abstract class Rule {
    static final String PREFIX = "bpfjfr.";

    private final String id;
    private final String name;
    private final Topic topic;

    Rule(String id, String name, Topic topic) {
        this.id = PREFIX + id;
        this.name = name;
        this.topic = topic;
    }

    public final String id() {
        return id;
    }

    public final String name() {
        return name;
    }

    public final Topic topic() {
        return topic;
    }

    public abstract List<Limit> limits();

    /** For a recording that was made with the agent. */
    abstract Verdict judge(RecordingModel model, Limit.Values limits);

    /** Whether {@link #judge} has only samples to go by for a time without BPF. */
    boolean needsBpf() {
        return topic == Topic.STALLS;
    }

    /** What the counters of the JVM's cgroup or network namespace say of a time without BPF, if anything. */
    @Nullable
    Verdict judgeCounters(RecordingModel model, Limit.Values limits) {
        return null;
    }

    public final Verdict verdict(RecordingModel model, Limit.Values limits) {
        if (!model.coverage().hasAgent()) {
            return Verdict.notApplicable(Template.NO_AGENT.of());
        }
        Verdict verdict = judge(model, limits);
        if (!needsBpf() || !model.coverage().isSampled()) {
            return verdict;
        }
        Verdict ofCounters = judgeCounters(model, limits);
        Verdict ofEvents = verdict.fromSamples();
        return ofCounters == null ? ofEvents : ofEvents.orWorse(ofCounters);
    }
}
