package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.text.Template;
import java.util.List;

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

    public final Verdict verdict(RecordingModel model, Limit.Values limits) {
        return model.coverage().hasAgent() ? judge(model, limits) : Verdict.notApplicable(Template.NO_AGENT.of());
    }
}
