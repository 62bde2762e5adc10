package dev.bpfjfr.bench;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.libbpf.ObjectFile;
import dev.bpfjfr.linux.probe.Providers;
import dev.bpfjfr.linux.probe.Scope;
import dev.bpfjfr.linux.process.Tracee;

/** BPF programs that return at once. What they cost is the floor that the kernel sets for any tool on their tracepoints. */
final class EmptyPrograms implements Switch, AutoCloseable {
    private final BpfObject object;
    private final Resources links = new Resources();

    private EmptyPrograms(String section) throws BpfException {
        String file = "bpf/" + Architecture.current().machine() + "/empty.bpf.o";
        object = new BpfObject("empty", ObjectFile.read(Run.TARGET.resolve(file)));
        for (BpfProgram program : object.programs()) {
            String target = program.section().substring(program.section().indexOf('/') + 1);
            program.setAutoload(program.section().startsWith(section)
                    && (!section.equals("tp_btf") || program.setAttachTarget(target)));
        }
        object.load();
    }

    /** On the tracepoints that the defaults hook in a context switch. */
    static EmptyPrograms onScheduler() throws BpfException {
        return new EmptyPrograms("tp_btf");
    }

    static EmptyPrograms onSeek() throws BpfException {
        return new EmptyPrograms("tracepoint");
    }

    @Override
    public void set(boolean on) throws BpfException {
        links.close();
        for (BpfProgram program : object.programs()) {
            if (on && program.autoload()) {
                Providers.ofSection(program).attach(program, Scope.host(Tracee.self()), links);
            }
        }
    }

    @Override
    public void close() {
        links.close();
        object.close();
    }
}
