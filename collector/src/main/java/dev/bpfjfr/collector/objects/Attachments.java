package dev.bpfjfr.collector.objects;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.perfstyle.PerfSections;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.Provider;
import dev.bpfjfr.linux.probe.Providers;
import dev.bpfjfr.linux.probe.Scope;
import dev.bpfjfr.linux.process.Tracee;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Which probes each of an object's programs goes to: by {@code attach.}, or else by its section. */
final class Attachments {
    private record Attachment(BpfProgram program, Probe probe) {}

    private final Tracee tracee;
    private final List<BpfProgram> programs;
    private final List<Attachment> attachments = new ArrayList<>();

    /**
     * Also readies the programs for loading, and leaves out those that {@code skip=} names.
     *
     * @param tailCalled programs that need no probe, as others jump to them
     */
    Attachments(BpfObject object, Set<String> tailCalled, ObjectSettings wanted, Tracee tracee) throws BpfException {
        this.tracee = tracee;
        for (String name : wanted.attachments().keySet()) {
            object.program(name).setAutoload(true);
        }
        for (String name : wanted.skipped()) {
            object.program(name).setAutoload(false);
        }
        programs = object.programs().stream().filter(BpfProgram::autoload).toList();
        BpfException.tryAll(programs, program -> {
            boolean placed =
                    program.section().contains("/") || wanted.attachments().containsKey(program.name());
            for (Probe probe :
                    placed || !tailCalled.contains(program.name()) ? probes(program, wanted) : List.<Probe>of()) {
                probe.prepare(program, tracee);
                attachments.add(new Attachment(program, probe));
            }
        });
        if (attachments.isEmpty()) {
            throw new BpfException(
                    "run " + object.name(),
                    "it has no program to attach",
                    "Give a function a section such as SEC(\"tp/GROUP/NAME\").");
        }
    }

    private List<Probe> probes(BpfProgram program, ObjectSettings wanted) throws BpfException {
        List<Probe> named = wanted.attachments().get(program.name());
        if (named == null) {
            Probe perfStyle = PerfSections.probeOf(program);
            named = List.of(perfStyle != null ? perfStyle : Providers.ofSection(program));
        }
        List<Probe> probes = new ArrayList<>();
        for (Probe probe : named) {
            probes.addAll(probe.expand(tracee));
        }
        if (probes.size() > 1 && probes.get(0).provider().context() == Provider.Context.TYPED_ARGUMENTS) {
            throw new BpfException(
                    "attach program '" + program.name() + "' to " + probes.size() + " probes",
                    "a BTF-typed program is verified for one",
                    "Name a single one.");
        }
        return probes;
    }

    int count() {
        return attachments.size();
    }

    boolean anyCalls(int helper) {
        return programs.stream().anyMatch(program -> program.calls(helper));
    }

    void attach(Resources owner) throws BpfException {
        BpfException.tryAll(
                attachments, attachment -> attachment.probe.attach(attachment.program, Scope.host(tracee), owner));
    }
}
