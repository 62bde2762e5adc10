package dev.bpfjfr.collector.probes;

import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.Scope;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One place that a {@code probe=} records, with its programs loaded. */
final class Target implements Resource {
    final Output output;

    /** Where in a record the layout's offsets count from. */
    final int layoutAt;

    private final Map<BpfProgram, Probe> programs;
    private @Nullable Resources attachments;

    Target(Output output, int layoutAt, Map<BpfProgram, Probe> programs) {
        this.output = output;
        this.layoutAt = layoutAt;
        this.programs = programs;
    }

    boolean isAttached() {
        return attachments != null;
    }

    void attach(Scope scope) throws BpfException {
        try (Resources attached = new Resources()) {
            for (Map.Entry<BpfProgram, Probe> program : programs.entrySet()) {
                program.getValue().attach(program.getKey(), scope, attached);
            }
            attachments = attached.transfer();
        }
    }

    @Override
    public boolean reopenOn(int cpu) throws BpfException {
        return attachments != null && attachments.reopenOn(cpu);
    }

    /** Detaches. It can be attached again. */
    @Override
    public void close() {
        if (attachments != null) {
            attachments.close();
            attachments = null;
        }
    }
}
