package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Equinox;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Stored;
import dev.bpfjfr.it.support.Verdicts;
import java.io.File;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.RunnableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.Attribute;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.item.ItemToolkit;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;
import org.openjdk.jmc.common.util.TypedPreference;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.rules.IResult;
import org.openjdk.jmc.flightrecorder.rules.IRule;
import org.openjdk.jmc.flightrecorder.rules.RuleRegistry;
import org.openjdk.jmc.flightrecorder.rules.Severity;
import org.openjdk.jmc.flightrecorder.rules.report.html.JfrHtmlRulesReport;
import org.openjdk.jmc.flightrecorder.stacktrace.FrameSeparator;
import org.openjdk.jmc.flightrecorder.stacktrace.tree.Node;
import org.openjdk.jmc.flightrecorder.stacktrace.tree.StacktraceTreeModel;

/** The plugin as JMC loads it: as a fragment in Equinox, and as services on a class path. */
class JmcPluginIT {
    private static final String HOST = "org.openjdk.jmc.flightrecorder";

    @TempDir
    Path directory;

    private static IItemCollection load(String name) throws Exception {
        return JfrLoaderToolkit.loadEvents(Stored.recording(name).toFile());
    }

    private static String jar(String prefix) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> Path.of(entry).getFileName().toString().matches(prefix + "-\\d.*"))
                .findFirst()
                .orElseThrow();
    }

    @Tag("smoke")
    @Test
    void theFragmentResolvesAndAgreesWithTheCommandLine() throws Exception {
        Path recording = Stored.joined(directory.resolve("two.jfr"), "throttled", "costly");
        List<Object> command = new ArrayList<>(List.of(Jdk.V17.tool("java"), "-XX:TieredStopAtLevel=1", "-cp"));
        command.add(Built.TEST_CLASSES + File.pathSeparator + jar("org.eclipse.osgi"));
        command.addAll(List.of(Equinox.class.getName(), recording, Built.PLUGIN));
        Stream.of("common", "flightrecorder", "flightrecorder.rules", "encoder", "lz4-java")
                .forEach(name -> command.add(jar(name)));
        command.addAll(List.of(jar("org.eclipse.equinox.common"), jar("org.eclipse.equinox.registry")));

        List<String> lines =
                Child.run(directory, command.toArray()).quietOutput().lines().toList();

        assertThat(lines)
                .contains(
                        "resolved true",
                        "org.openjdk.jmc.flightrecorder.rules.ruleProvider has ruleProvider from " + HOST,
                        "org.openjdk.jmc.flightrecorder.ui.datapage has pages from " + HOST,
                        "parser dev.bpfjfr.jmc.parser.ParserExtension",
                        "rule bpfjfr.CostlyProgram INFO")
                .filteredOn(line -> line.startsWith("rule "))
                .containsExactlyInAnyOrderElementsOf(
                        Commands.objects(new Commands(directory).json("report", recording), "verdicts").stream()
                                .map(verdict -> "rule " + verdict.get("rule").getAsString() + " "
                                        + verdict.get("severity").getAsString())
                                .toList());
    }

    @Test
    void theFlameGraphRunsFromJavaDownIntoTheKernel() throws Exception {
        IItemCollection faults = load("page-faults").apply(ItemFilters.type("kernel.PageFault"));
        FrameSeparator byMethod = new FrameSeparator(FrameSeparator.FrameCategorization.METHOD, false);
        List<String> heaviest = new ArrayList<>();

        Node node = new StacktraceTreeModel(
                        faults, byMethod, false, Attribute.attr("stalledMicros", "weight", UnitLookup.NUMBER))
                .getRoot();
        while (!node.isLeaf()) {
            node = node.getChildren().stream()
                    .max((a, b) -> Double.compare(a.getCumulativeWeight(), b.getCumulativeWeight()))
                    .orElseThrow();
            heaviest.add(node.getFrame().getHumanReadableShortString());
        }

        assertThat(heaviest)
                .containsSubsequence(
                        "Thread.run()", "Faults.scan()", "waitedFor./shop/index.bin()", "kernel.handle_mm_fault()");
        IItem longest = faults.getAggregate(Aggregators.itemWithMax(JfrAttributes.DURATION));
        List<? extends IMCFrame> frames = JfrAttributes.EVENT_STACKTRACE
                .getAccessor(ItemToolkit.getItemType(longest))
                .getMember(longest)
                .getFrames();
        assertThat(frames.get(0).getType()).isEqualTo(IMCFrame.Type.KERNEL);
        assertThat(frames.get(frames.size() - 1).getFrameLineNumber()).isPositive();
    }

    @Test
    void theThreadIsRestoredWhereTheAgentFellBack() throws Exception {
        Path jar = Files.copy(Built.JAR, directory.resolve("fallback.jar"));
        try (FileSystem zip = FileSystems.newFileSystem(jar)) {
            Path manifest = zip.getPath("META-INF/MANIFEST.MF");
            Files.writeString(
                    manifest, Files.readString(manifest).replaceAll("(Can-Re\\w+-Classes): true", "$1: false"));
        }
        Jvm jvm = new Jvm(Jdk.V17, directory).flags("-javaagent:" + jar + "=file=recording.jfr," + Built.load("marks"));

        assertThat(jvm.run("mark:1", "dump").err()).contains("read javaThread instead");

        assertThat(JfrLoaderToolkit.loadEvents(directory.resolve("dump.jfr").toFile())
                        .apply(ItemFilters.type("bpf.marks.marks"))
                        .values(JfrAttributes.EVENT_THREAD)
                        .get())
                .extracting(String::valueOf)
                .containsExactly("main");
    }

    @Test
    void limitsArePreferences() throws Exception {
        IRule rule = RuleRegistry.getRules().stream()
                .filter(each -> each.getId().equals("bpfjfr.CpuThrottling"))
                .findFirst()
                .orElseThrow();
        IPreferenceValueProvider lenient = new IPreferenceValueProvider() {
            @Override
            @SuppressWarnings("unchecked")
            public <T> T getPreferenceValue(TypedPreference<T> preference) {
                return (T) UnitLookup.MINUTE.quantity(1);
            }
        };

        RunnableFuture<IResult> evaluation = rule.createEvaluation(load("throttled"), lenient, null);
        evaluation.run();

        assertThat(evaluation.get().getSeverity()).isEqualTo(Severity.OK);
        assertThat(rule.getConfigurationAttributes()).hasSize(2);
    }

    @Test
    void namesStayTextInJmcsOwnReport() throws Exception {
        assertThat(JfrHtmlRulesReport.createReport(load("hostile")))
                .contains("CPU Starvation", "&lt;img src=x")
                .doesNotContain("<img src=x", "decodeURIComponent('b')");
    }

    @ParameterizedTest
    @ValueSource(strings = {"bpf.Probe", "bpf.Call", "bpf.tracepoint.syscalls.sys_enter_lseek"})
    void theEventsOfProbesHaveStackTraces(String type) throws Exception {
        assertThat(load("probes")
                        .apply(ItemFilters.type(type))
                        .values(JfrAttributes.EVENT_STACKTRACE)
                        .get()
                        .filter(Objects::nonNull)
                        .flatMap(trace -> trace.getFrames().stream()))
                .anyMatch(frame -> frame.getMethod().getMethodName().equals("main"));
    }

    /** The first release's recordings lack types that the plugin declares for its pages, and must not be judged by those. */
    @ParameterizedTest
    @ValueSource(strings = {"waits", "named-waits", "requests", "stopped", "healthy"})
    void everyVerdictIsThatOfReport(String name) throws Exception {
        IItemCollection items = load(name);
        List<String> inJmc = new ArrayList<>();
        for (IRule rule : RuleRegistry.getRules()) {
            if (rule.getId().startsWith("bpfjfr.")) {
                RunnableFuture<IResult> evaluation =
                        rule.createEvaluation(items, IPreferenceValueProvider.DEFAULT_VALUES, null);
                evaluation.run();
                inJmc.add(rule.getId() + " " + evaluation.get().getSeverity() + " "
                        + evaluation.get().getSummary());
            }
        }

        assertThat(inJmc)
                .containsExactlyInAnyOrderElementsOf(Verdicts.of(directory, Stored.recording(name)).all().stream()
                        .map(verdict -> Stream.of("rule", "severity", "summary")
                                .map(key -> verdict.get(key).getAsString())
                                .collect(Collectors.joining(" ")))
                        .toList());
    }
}
