package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.explain.Part;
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
    abstract Verdict judge(Analysis analysis, Limit.Values limits);

    /** False if what it finds delays requests without being a part of their time. */
    public boolean showsInRequests() {
        return topic != Topic.PROGRAMS;
    }

    /** Whether a part of a request's time is of the kind that it judges. */
    boolean isAbout(Part part, ExplainedRequests.Explained request) {
        return false;
    }

    /** Whether {@link #judge} has only samples to go by for a time without BPF. */
    boolean needsBpf() {
        return topic != Topic.PROGRAMS && topic != Topic.AGENT;
    }

    /** What the counters of the JVM's cgroup or network namespace say of a time without BPF, if anything. */
    @Nullable
    Verdict judgeCounters(Analysis analysis, Limit.Values limits) {
        return null;
    }

    public final Verdict verdict(Analysis analysis, Limit.Values limits) {
        if (!analysis.coverage().hasAgent()) {
            return Verdict.notApplicable(Template.NO_AGENT.of());
        }
        Verdict verdict = judge(analysis, limits);
        if (!needsBpf() || !analysis.coverage().isSampled()) {
            return verdict;
        }
        Verdict ofCounters = judgeCounters(analysis, limits);
        Verdict ofEvents = verdict.fromSamples();
        return ofCounters == null ? ofEvents : ofEvents.orWorse(ofCounters);
    }
}
