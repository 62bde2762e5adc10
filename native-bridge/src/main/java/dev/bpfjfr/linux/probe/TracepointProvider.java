package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.perf.PerfAttr;
import java.util.List;

/** Classic tracepoints, as {@code GROUP:NAME}. */
final class TracepointProvider extends TraceEventProvider {
    @Override
    public String kind() {
        return "tracepoint";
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
    PerfAttr event(String target, Resources scratch) throws BpfException {
        try (Tracefs tracefs = Tracefs.open()) {
            return new PerfAttr(PerfAttr.TYPE_TRACEPOINT, Long.parseLong(tracefs.read(target, "id")));
        }
    }
}
