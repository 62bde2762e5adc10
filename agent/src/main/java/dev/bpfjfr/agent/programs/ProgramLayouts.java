package dev.bpfjfr.agent.programs;

import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Unit;

/** The event types of program tracking. */
final class ProgramLayouts {
    static final Layout LOAD = summary("bpf.ProgramLoad", "Program Load", "A BPF program was loaded on this host")
            .build(true);

    static final Layout PROGRAM = summary("bpf.Program", "Program", "A BPF program that is loaded on this host")
            .text("attachments", "Attachments", "JSON: the kind and target of each link and perf attachment")
            .text("maps", "Maps", "JSON: each map's name, type and size in entries")
            .build(false);

    static final Layout UNLOAD = named("bpf.ProgramUnload", "Program Unload", "A BPF program was unloaded")
            .build(false);

    static final Layout FUNCTION = ofProgram(
                    "bpf.Function", "Function", "The main function or a subprogram of a BPF program")
            .integer("functionIndex", "Function Index", "0 for the main function")
            .text("functionName", "Function Name", "As in the source")
            .text("tag", "Tag", "A hash of the function's instructions")
            .number("address", "Address", "Of the JIT code. Absent if the kernel hides addresses", Unit.ADDRESS)
            .number("size", "Size", "Of the JIT code", Unit.BYTES)
            .text("code", "Code", "The JIT code, in base64. Absent if the kernel hides addresses")
            .text("architecture", "Architecture", "Of the JIT code, as uname -m prints it")
            .text("lines", "Lines", "JSON: each source line's offset in the JIT code, file, line and source")
            .build(false);

    static final Layout BTF = Layout.of(
                    "bpf.Btf", "BTF", "The type information of one or more BPF programs", "BPF", "Programs")
            .integer("btfId", "BTF Id", "The kernel's id for the first copy of these bytes")
            .text("data", "Data", "The raw BTF, in base64")
            .build(false);

    static final Layout STATISTICS = named(
                    "bpf.ProgramStatistics",
                    "Program Statistics",
                    "How much a BPF program ran in a period, for any process")
            .number("runCount", "Run Count", "Runs in this period", Unit.NONE)
            .number("runTime", "Run Time", "Their time together, on all CPUs", Unit.NANOSECONDS)
            .build(false);

    static final Layout SAMPLE = named(
                    "bpf.ProgramSample",
                    "Program Sample",
                    "A JVM thread was running a BPF program, or a helper that it called")
            .text("functionName", "Function Name", "The innermost BPF function")
            .integer("functionIndex", "Function Index", "0 for the main function")
            .integer("offset", "Offset", "In the function's JIT code")
            .text("sourceLine", "Source Line", "As FILE:LINE: SOURCE")
            .text("kernelStack", "Kernel Stack", "One frame a line, innermost first")
            .build(true);

    static final Layout SAMPLE_COUNT = Layout.of(
                    "bpf.SampleCount",
                    "Sample Count",
                    "All CPU samples of the JVM's threads in a period, in a BPF program or not",
                    "BPF",
                    "Programs")
            .integer("samples", "Samples", "The whole that Program Sample events are a share of")
            .number("interval", "Interval", "The CPU time that one sample stands for", Unit.NANOSECONDS)
            .build(false);

    private ProgramLayouts() {}

    private static Layout.Builder ofProgram(String name, String label, String description) {
        return Layout.of(name, label, description, "BPF", "Programs")
                .integer("programId", "Program Id", "The kernel's id for the program, as bpftool shows it");
    }

    private static Layout.Builder named(String name, String label, String description) {
        return ofProgram(name, label, description)
                .text("programName", "Program Name", "In full, if the program has BTF");
    }

    private static Layout.Builder summary(String name, String label, String description) {
        return named(name, label, description)
                .text("programType", "Program Type", "As bpftool names it")
                .text("tag", "Tag", "A hash of the program's instructions")
                .integer("btfId", "BTF Id", "The kernel's id for the program's BTF")
                .integer("btfDataId", "BTF Data Id", "The BTF Id of the BTF event that holds the same bytes")
                .number("loadTime", "Load Time", "When the program was loaded", Unit.EPOCH_MILLISECONDS)
                .integer(
                        "loaderPid",
                        "Loader Process Id",
                        "Absent if the load was not seen, or came from outside the PID namespace")
                .text("loaderName", "Loader Name", "The name of the loading process")
                .flag("complete", "Complete", "Whether the details were captured while the program was there")
                .flag("own", "Own", "Whether this agent loaded the program");
    }
}
