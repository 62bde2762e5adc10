package dev.bpfjfr.agent.cli;

import dev.bpfjfr.agent.Features;
import dev.bpfjfr.agent.Prerequisites;
import dev.bpfjfr.agent.jvm.JvmRuntime;
import dev.bpfjfr.agent.jvm.recording.OwnRecording;
import dev.bpfjfr.agent.jvm.sampling.SamplingFeature;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.collector.checks.KernelChecks;
import dev.bpfjfr.collector.core.Collector;
import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.jfr.hotspot.Attribution;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.StallRecord;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Finds out what works by starting the agent's own features, so its messages are the agent's. */
@Command(
        name = "doctor",
        header = "Show which features work here, and for the others why not and the remedy.",
        description = "The status is 1 if the agent, given OPTIONS, would report a failure.")
final class Doctor implements Callable<Integer> {
    private final JdkAccess jdk;

    @Parameters(
            arity = "0..1",
            paramLabel = "OPTIONS",
            description = "Agent options to try. Their probes are attached for a moment.")
    String agentOptions = "";

    @CommandLine.Option(names = "--json", description = "Print JSON.")
    boolean json;

    Doctor(JdkAccess jdk) {
        this.jdk = jdk;
    }

    @Override
    public Integer call() throws OptionException, BpfException {
        Options options = Options.parse(agentOptions);
        Map<String, FeatureStatus> statuses = new LinkedHashMap<>();
        Consumer<FeatureStatus> report = status -> statuses.put(status.name(), status);
        List<Feature> checks = List.of();
        try {
            Prerequisites.checkPlatform();
            Prerequisites.enableNativeCalls(jdk);
            if (OwnRecording.isWanted(options, false)) {
                report.accept(OwnRecording.check(options));
            }
            report.accept(JvmRuntime.statusOf(new Attribution(jdk, true)));
            checks = KernelChecks.all();
            tryOut(Stream.concat(Features.of(options).stream(), checks.stream()).toList(), report);
        } catch (BpfException e) {
            report.accept(new FeatureStatus("agent", true, false, e.getMessage()));
        }
        if (options.needsThreadStates()
                && Stream.of(FeatureNames.STALLS, FeatureNames.THREAD_TIMES)
                        .map(statuses::get)
                        .noneMatch(status -> status != null && status.active())) {
            String obstacle = SamplingFeature.obstacle();
            report.accept(new FeatureStatus(FeatureNames.SAMPLING, false, obstacle == null, obstacle));
        }
        if (json) {
            printJson(statuses.values());
        } else {
            Terminal.print(asTable(statuses.values()));
        }
        checks.forEach(check -> statuses.remove(check.name()));
        return statuses.values().stream().allMatch(status -> status.active() || status.quiet()) ? 0 : 1;
    }

    private static void tryOut(List<Feature> features, Consumer<FeatureStatus> report) throws BpfException {
        Collector collector = new Collector(features, Tracee.self(), new StatusOnly(report));
        collector.stop();
        collector.run();
    }

    private static String asTable(Collection<FeatureStatus> statuses) {
        StringJoiner table = new StringJoiner("\n");
        for (FeatureStatus status : statuses) {
            String verdict = !status.active() ? "no" : status.reason() == null ? "yes" : "partly";
            table.add("%-7s%s".formatted(verdict, status.name()));
            if (status.reason() != null) {
                table.add(status.reason().indent(9).stripTrailing());
            }
        }
        return table.toString();
    }

    private static void printJson(Collection<FeatureStatus> statuses) {
        Terminal.printJson(out -> Json.writeObjects(out, statuses, (json, status) -> {
            json.name("feature").value(status.name());
            json.name("active").value(status.active());
            json.name("reason").value(status.reason());
        }));
    }

    private record StatusOnly(Consumer<FeatureStatus> report) implements Emitter {
        @Override
        public void feature(FeatureStatus status) {
            report.accept(status);
        }

        @Override
        public void declare(int type, Layout layout) {}

        @Override
        public void record(
                int type,
                long start,
                long duration,
                @Nullable OsThread thread,
                ByteBuffer data,
                int offset,
                int length) {}

        @Override
        public void stall(int type, StallRecord stall) {}

        @Override
        public void ready() {}

        @Override
        public void flushed(long request) {}

        @Override
        public void stopped() {}
    }
}
