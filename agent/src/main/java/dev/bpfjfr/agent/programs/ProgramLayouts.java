package dev.bpfjfr.agent.programs;

import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Unit;

/** The event types of program tracking. */
final class ProgramLayouts {
    static final Layout LOAD = summary("bpf.ProgramLoad", "Program Load", "A BPF program was loaded on this host")
            .build(true);

    static final Layout PROGRAM = summary("bpf.Program", "Program", "A BPF program that is loaded on this host")
            .build(false);

    static final Layout UNLOAD = named("bpf.ProgramUnload", "Program Unload", "A BPF program was unloaded")
            .build(false);

    static final Layout FUNCTION = ofProgram(
                    "bpf.Function", "Function", "The main function or a subprogram of a BPF program")
            .text("functionName", "Function Name", "As in the source")
            .text("tag", "Tag", "A hash of the function's instructions")
            .number("address", "Address", "Of the JIT code. Absent if the kernel hides addresses", Unit.ADDRESS)
            .number("size", "Size", "Of the JIT code", Unit.BYTES)
            .text("code", "Code", "The JIT code, in base64. Absent if the kernel hides addresses")
            .text("lines", "Lines", "JSON: each source line's offset in the JIT code, file, line and source")
            .build(false);

    static final Layout BTF = Layout.of(
                    "bpf.Btf", "BTF", "The type information of one or more BPF programs", "BPF", "Programs")
            .integer("btfId", "BTF Id", "The kernel's id for the first copy of these bytes")
            .text("data", "Data", "The raw BTF, in base64")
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
                .integer(
                        "loaderPid",
                        "Loader Process Id",
                        "Absent if the load was not seen, or came from outside the PID namespace")
                .text("loaderName", "Loader Name", "The name of the loading process")
                .flag("complete", "Complete", "Whether the details were captured while the program was there")
                .flag("own", "Own", "Whether this agent loaded the program");
    }
}
