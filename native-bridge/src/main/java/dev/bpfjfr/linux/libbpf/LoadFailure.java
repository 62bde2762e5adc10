package dev.bpfjfr.linux.libbpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.btf.KernelBtf;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns libbpf's warnings and the verifier's log into one message. */
final class LoadFailure {
    private static final int LOG_LINES = 12;
    private static final String BUILT_IN_PREFIX = "bpfjfr_";
    private static final Pattern PROGRAM = Pattern.compile("prog '([^']+)'");
    private static final Pattern KERNEL_ADDRESS =
            Pattern.compile("0xff(?!f{6})\\p{XDigit}{14}|0xf{8}[89a-c]\\p{XDigit}{7}");
    private static final Pattern NO_TARGET = Pattern.compile("failed to find kernel BTF type ID of '([^']+)'");
    private static final List<String> RESTATEMENTS =
            List.of("failed to load object", "failed to load: ", "failed to open ");

    private LoadFailure() {}

    static BpfException ofOpen(String object, Errno errno, List<String> warnings) {
        return new BpfException(
                "open " + object, diagnosis(errno, warnings), "Build it again with 'clang -O2 -g -target bpf -c'.");
    }

    static BpfException ofLoad(BpfObject object, Errno errno, List<String> warnings, String log) throws BpfException {
        String all = String.join("\n", warnings);
        Matcher named = PROGRAM.matcher(all);
        // libbpf also calls a subprogram "prog".
        List<String> programs = object.programs().stream().map(BpfProgram::name).toList();
        String program = null;
        while (named.find()) {
            program = programs.contains(named.group(1)) ? named.group(1) : program;
        }
        String action = "load " + (program == null ? "" : "program '" + program + "' of ") + object.name();
        Matcher noTarget = NO_TARGET.matcher(all);
        String section = program == null ? "" : object.program(program).section();
        if (noTarget.find()) {
            return program != null && program.startsWith(BUILT_IN_PREFIX)
                    ? new BpfException(
                            action,
                            "the kernel's BTF has no '" + noTarget.group(1) + "'",
                            "A newer kernel may have it.")
                    : missingTarget(action, section, noTarget.group(1));
        }
        // Drops the statistics line, which the log has even if the verifier accepted the program.
        List<String> lines = log.lines()
                .filter(line -> !line.isBlank() && !line.startsWith("processed "))
                // The log shows kernel addresses regardless of kptr_restrict, and this message goes into the recording.
                .map(line -> KERNEL_ADDRESS.matcher(line).replaceAll("ADDRESS"))
                .toList();
        if (program != null && !lines.isEmpty()) {
            return refusal(action, program.startsWith(BUILT_IN_PREFIX), lines);
        } else if (errno.isDenial() && !section.isEmpty() && Capability.CAP_SYS_ADMIN.isHeld()) {
            return new BpfException(
                    action,
                    "bpf(2)",
                    errno,
                    "The process has the capabilities, so this kernel's policy forbids SEC(\"" + section
                            + "\"): use another kind of probe, such as a tracepoint.");
        } else if (errno.isDenial()) {
            return new BpfException(
                    action, "bpf(2)", errno, errno.remedy("", Capability.CAP_BPF, Capability.CAP_PERFMON));
        }
        return new BpfException(
                action,
                diagnosis(errno, warnings),
                errno.remedy("Correct the object, or use a kernel that has what it needs."));
    }

    static BpfException ofAttach(String program, Errno errno, List<String> warnings, String remedy) {
        return new BpfException(
                "attach program '" + program + "'",
                diagnosis(errno, warnings),
                errno.remedy(remedy, Capability.CAP_SYS_ADMIN));
    }

    private static BpfException missingTarget(String action, String section, String target) throws BpfException {
        boolean tracepoint = section.startsWith("tp_btf");
        List<String> known = tracepoint ? KernelBtf.rawTracepoints() : KernelBtf.functions();
        return new BpfException(
                action,
                "the kernel has no " + (tracepoint ? "tracepoint" : "function") + " '" + target + "'",
                Spelling.didYouMean(target, known) + "Correct the program's section, or use attach. or skip=.");
    }

    private static BpfException refusal(String action, boolean builtIn, List<String> log) {
        StringBuilder remedy = new StringBuilder(builtIn ? "Please report this as a bug." : "Correct the program.");
        remedy.append(" The verifier's log ends:");
        int first = Math.max(0, log.size() - LOG_LINES);
        int source = log.size() - 1;
        while (source >= 0
                && !(log.get(source).startsWith("; ") && log.get(source).length() > 2)) {
            source--;
        }
        if (source >= 0 && source < first) {
            remedy.append("\n    ").append(log.get(source)).append("\n    ...");
        }
        log.subList(first, log.size()).forEach(line -> remedy.append("\n    ").append(line));
        return new BpfException(action, "the kernel's verifier refused it", remedy.toString());
    }

    private static String diagnosis(Errno errno, List<String> warnings) {
        List<String> informative = warnings.stream()
                .filter(warning -> RESTATEMENTS.stream().noneMatch(warning::contains))
                .map(warning -> warning.replaceFirst("^libbpf: ", "").replaceAll("\\s+", " "))
                .toList();
        return informative.isEmpty()
                ? "libbpf gave " + errno
                : "libbpf says \""
                        + String.join(
                                "; ", informative.subList(Math.max(0, informative.size() - 2), informative.size()))
                        + "\"";
    }
}
