package dev.bpfjfr.linux.perfstyle;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.probe.KernelFunctions;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.Providers;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The section names of perf's loader: {@code name=function[+offset][%return]} and {@code group:tracepoint}. */
public final class PerfSections {
    private static final Pattern FUNCTION = Pattern.compile("\\s*[\\w:]+\\s*=\\s*([\\w.]+)(\\+\\w+)?(%return)?\\s*");
    private static final Pattern TRACEPOINT = Pattern.compile("[\\w-]+:[\\w-]+");

    private PerfSections() {}

    /** Null for a section that is not in this style. */
    public static @Nullable Probe probeOf(BpfProgram program) throws BpfException {
        String section = program.section();
        Matcher function = FUNCTION.matcher(section);
        if (function.matches()) {
            String target = KernelFunctions.todaysName(function.group(1)) + Objects.toString(function.group(2), "");
            return Providers.probe(function.group(3) == null ? "kprobe" : "kretprobe", target);
        } else if (TRACEPOINT.matcher(section).matches()) {
            return Providers.probe("tracepoint", section);
        } else if (section.matches("[\\w:]+\\s*=.*")) {
            throw new BpfException(
                    "attach program '" + program.name() + "'",
                    "SEC(\"" + section + "\") needs debug information or options of perf's, which are not supported",
                    "Use NAME=FUNCTION[+OFFSET][%return], or name the probe with attach." + program.name() + "=.");
        }
        return null;
    }
}
