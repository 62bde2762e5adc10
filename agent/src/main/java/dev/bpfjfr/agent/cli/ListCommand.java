package dev.bpfjfr.agent.cli;

import dev.bpfjfr.agent.Prerequisites;
import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.collector.checks.KernelChecks;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.perf.Counters;
import dev.bpfjfr.linux.probe.CallKind;
import dev.bpfjfr.linux.probe.Provider;
import dev.bpfjfr.linux.probe.Providers;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.protocol.layout.Json;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "list",
        header = "List the probes and counters available here.",
        description =
                "Probes are printed as probe= takes them. Those in a library are listed when PATTERN names it, as in 'uprobe:libc:*'.")
final class ListCommand implements Callable<Integer> {
    private static final String COUNTER = "counter ";

    private interface Lister {
        List<String> list(Glob targets) throws BpfException;
    }

    private final JdkAccess jdk;
    private final List<String> probes = new ArrayList<>();
    private final Set<String> problems = new LinkedHashSet<>();

    @Parameters(
            arity = "0..1",
            paramLabel = "PATTERN",
            description = "Such as 'tracepoint:sched:*'. A word without * or : matches anywhere in a name.")
    String pattern = "*";

    @CommandLine.Option(names = "--json", description = "Print JSON.")
    boolean json;

    ListCommand(JdkAccess jdk) {
        this.jdk = jdk;
    }

    @Override
    public Integer call() throws BpfException {
        Prerequisites.checkPlatform();
        Prerequisites.enableNativeCalls(jdk);
        Glob wanted = new Glob(pattern.matches(".*[*:].*") ? pattern : "*" + pattern + "*");
        Tracee tracee = Tracee.self();
        for (Provider provider : Providers.ALL) {
            if (provider.hasBuiltInProgram()) {
                add(provider.kind(), provider.targetSyntax(), wanted, targets -> {
                    List<String> found = provider.list(targets, tracee);
                    // The kernel's BTF names functions also where it refuses to hook them.
                    if (!found.isEmpty() && provider.context() == Provider.Context.TYPED_ARGUMENTS) {
                        KernelChecks.tryProbe(provider.kind());
                    }
                    return found;
                });
            }
        }
        for (CallKind call : CallKind.values()) {
            add(call.kind(), call.targetSyntax(), wanted, targets -> call.list(targets, tracee));
        }
        List<String> counters = Counters.known().stream()
                .filter(name -> wanted.test(name) || wanted.test(COUNTER + name))
                .filter(Counters::opens)
                .toList();
        print(counters);
        if (probes.isEmpty() && counters.isEmpty()) {
            problems.forEach(Console::warn);
            Console.warn("Nothing here matches '" + pattern + "'. 'doctor' tells which kinds of probe work.");
            return 1;
        }
        return 0;
    }

    private void add(String kind, String syntax, Glob wanted, Lister lister) {
        String[] parts = wanted.text().split(":", 2);
        boolean namesKind = parts.length == 2 && !parts[0].startsWith("*");
        boolean inLibrary = syntax.startsWith("LIB");
        if (namesKind ? !new Glob(parts[0]).test(kind) : inLibrary && !kind.equals("usdt")) {
            return;
        }
        String all = inLibrary ? syntax.replace("LIB", "libjvm").replaceAll(":\\w+", ":*") : "*";
        // "usdt:libjvm:*" has fewer parts than a probe, and its star stands for the rest.
        String targets = namesKind && !parts[1].equals("*") ? parts[1] : all;
        if (inLibrary && targets.contains(":") && targets.split(":", -1).length < syntax.split(":", -1).length) {
            targets = targets.substring(0, targets.indexOf(':')) + all.substring(all.indexOf(':'));
        }
        try {
            lister.list(new Glob(targets)).stream()
                    .map(target -> kind + ":" + target)
                    .filter(wanted)
                    .forEach(probes::add);
        } catch (BpfException e) {
            problems.add(String.valueOf(e.getMessage()));
        }
    }

    private void print(List<String> counters) {
        if (!json) {
            System.out.print(Terminal.harmless(
                    Stream.concat(probes.stream(), counters.stream().map(COUNTER::concat))
                            .map(line -> line + "\n")
                            .collect(Collectors.joining())));
            return;
        }
        Terminal.printJson(out -> {
            out.beginObject();
            Json.writeTexts(out.name("probes"), probes);
            Json.writeTexts(out.name("counters"), counters);
            out.endObject();
        });
    }
}
