package dev.bpfjfr.collector.objects;

import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.OsThreads;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.perf.RawSamples;
import dev.bpfjfr.linux.probe.TracepointFormat;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.layout.TextReader;

/**
 * Records what {@code bpf_trace_printk} prints. It listens to the helper's tracepoint, so whoever reads trace_pipe
 * still gets every line. The kernel does not say which program printed, so other programs' lines are recorded too.
 */
final class PrintSource {
    static final int TRACE_PRINTK = 6;
    static final int TRACE_VPRINTK = 177;
    static final Feature FEATURE = new Feature("print", false, PrintSource::start);

    private static final String TRACEPOINT = "bpf_trace:bpf_trace_printk";

    private PrintSource() {}

    private static Source start(FeatureContext context) throws BpfException {
        long id = TracepointFormat.idOf(TRACEPOINT);
        int textAt = TracepointFormat.of(TRACEPOINT).members().get(0).offset();
        TextReader reader = new TextReader(new Shape.Located(new Shape.Chars(0), false), textAt * Byte.SIZE);
        Output output = context.output(ProbeEvents.PRINT);
        OsThreads threads = context.threads();
        return new PerfSource(
                ProbeEvents.PRINT.name(),
                null,
                (cpu, capacity) -> RawSamples.openTracepoint(id, cpu, capacity),
                (pid, tid, time, data, offset, length) -> {
                    String text = reader.read(data, offset, offset + length);
                    String message = text != null && text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
                    output.emit(
                            time, threads.byLocalTid(tid), output.newRecord().set(ProbeEvents.MESSAGE, message));
                },
                context);
    }
}
