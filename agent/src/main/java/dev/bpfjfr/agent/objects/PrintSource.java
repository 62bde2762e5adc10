package dev.bpfjfr.agent.objects;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.collector.OsThreads;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Shape;
import dev.bpfjfr.layout.TextReader;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.perf.RawSamples;
import dev.bpfjfr.linux.probe.TracepointFormat;

/**
 * Records what {@code bpf_trace_printk} prints. It listens to the helper's tracepoint, so whoever reads trace_pipe
 * still gets every line. The kernel does not say which program printed, so other programs' lines are recorded too.
 */
final class PrintSource {
    static final int TRACE_PRINTK = 6;
    static final int TRACE_VPRINTK = 177;
    static final Feature FEATURE = new Feature("print", false, PrintSource::start);

    private static final String TRACEPOINT = "bpf_trace:bpf_trace_printk";
    private static final Layout LAYOUT = Layout.of(
                    "bpf.Print", "Print", "A BPF program called bpf_trace_printk", "BPF", "Objects")
            .text("message", "Message", "Without a final newline")
            .build(true);

    private PrintSource() {}

    private static Source start(Context context) throws BpfException {
        long id = TracepointFormat.idOf(TRACEPOINT);
        int textAt = TracepointFormat.of(TRACEPOINT).members().get(0).offset();
        TextReader reader = new TextReader(new Shape.Located(new Shape.Chars(0), false), textAt * Byte.SIZE);
        Output output = context.output(LAYOUT);
        OsThreads threads = context.threads();
        return new PerfSource(
                LAYOUT.name(),
                null,
                (cpu, capacity) -> RawSamples.openTracepoint(id, cpu, capacity),
                (pid, tid, time, data, offset, length) -> {
                    String text = reader.read(data, offset, offset + length);
                    String message = text != null && text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
                    output.emit(
                            time, threads.byLocalTid(tid), output.newRecord().set("message", message));
                },
                context);
    }
}
