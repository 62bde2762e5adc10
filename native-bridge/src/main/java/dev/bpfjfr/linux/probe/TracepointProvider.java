package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.perf.PerfAttr;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;

/** Classic tracepoints, as {@code GROUP:NAME}. */
final class TracepointProvider extends TraceEventProvider {
    @Override
    public String kind() {
        return "tracepoint";
    }

    @Override
    public String targetSyntax() {
        return "GROUP:NAME";
    }

    @Override
    public Context context() {
        return Context.TRACEPOINT_RECORD;
    }

    @Override
    public List<String> list(Glob pattern, Tracee tracee) throws BpfException {
        try (Tracefs tracefs = Tracefs.open()) {
            return tracefs.tracepoints().stream().filter(pattern).toList();
        }
    }

    /**
     * Only system call tracepoints have a signature. Other tracepoints are described by their {@link TracepointFormat}.
     */
    @Override
    public Signature signature(String target) throws BpfException {
        return target.startsWith("syscalls:")
                ? TracepointFormat.of(target).asSystemCall(target.contains(":sys_exit_"))
                : Signature.NONE;
    }

    @Override
    public List<String> sections() {
        return List.of("tracepoint", "tp");
    }

    @Override
    public String targetOfSection(String rest) {
        return rest.replace('/', ':');
    }

    @Override
    PerfAttr event(String target, Tracee tracee, Resources scratch) throws BpfException {
        return new PerfAttr(PerfAttr.TYPE_TRACEPOINT, TracepointFormat.idOf(target));
    }
}
