package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The event types that describe the host's BPF programs and their cost. */
public final class ProgramEvents {
    public static final Field PROGRAM_ID =
            Field.integer("programId", "Program Id", "The kernel's id for the program, as bpftool shows it");
    public static final Field PROGRAM_NAME =
            Field.text("programName", "Program Name", "In full, if the program has BTF");
    public static final Field PROGRAM_TYPE = Field.text("programType", "Program Type", "As bpftool names it");
    public static final Field TAG = Field.text("tag", "Tag", "A hash of the program's instructions");
    public static final Field BTF_ID = Field.integer("btfId", "BTF Id", "The kernel's id for the program's BTF");
    public static final Field BTF_DATA_ID =
            Field.integer("btfDataId", "BTF Data Id", "The BTF Id of the BTF event that holds the same bytes");
    public static final Field LOAD_TIME =
            Field.number("loadTime", "Load Time", "When the program was loaded", Unit.EPOCH_MILLISECONDS);
    public static final Field LOADER_PID = Field.integer(
            "loaderPid",
            "Loader Process Id",
            "Absent if the load was not seen, or came from outside the PID namespace");
    public static final Field LOADER_NAME = Field.text("loaderName", "Loader Name", "The name of the loading process");
    public static final Field COMPLETE =
            Field.flag("complete", "Complete", "Whether the details were captured while the program was there");
    public static final Field OWN = Field.flag("own", "Own", "Whether this agent loaded the program");
    public static final Field ATTACHMENTS =
            Field.text("attachments", "Attachments", "JSON: the kind and target of each attachment");
    public static final Field OMITTED_ATTACHMENTS =
            Field.integer("omittedAttachments", "Omitted Attachments", "How many more were found than are listed");
    public static final Field MAPS = Field.text("maps", "Maps", "JSON: each map's name, type and size in entries");
    private static final List<Field> DESCRIPTION = List.of(
            PROGRAM_ID,
            PROGRAM_NAME,
            PROGRAM_TYPE,
            TAG,
            BTF_ID,
            BTF_DATA_ID,
            LOAD_TIME,
            LOADER_PID,
            LOADER_NAME,
            COMPLETE,
            OWN);

    public static final Layout LOAD = type("ProgramLoad", "Program Load", "A BPF program was loaded on this host")
            .add(DESCRIPTION)
            .build(true);
    public static final Layout PROGRAM = type("Program", "Program", "A BPF program that is loaded on this host")
            .add(DESCRIPTION)
            .add(ATTACHMENTS, MAPS, OMITTED_ATTACHMENTS)
            .build(false);
    public static final Layout UNLOAD = type("ProgramUnload", "Program Unload", "A BPF program was unloaded")
            .add(PROGRAM_ID, PROGRAM_NAME)
            .build(false);

    public static final Field HOLDERS =
            Field.text("holders", "Holders", "JSON: the name and pid of each process that has it or its link open");
    public static final Field PINS = Field.text("pins", "Pins", "JSON: each path in bpffs of it or of its links");
    public static final Layout REFERENCES = type(
                    "ProgramReferences",
                    "Program References",
                    "What keeps a BPF program loaded whose load was not seen")
            .add(PROGRAM_ID, PROGRAM_NAME, HOLDERS, PINS)
            .build(false);

    public static final Field FUNCTION_INDEX =
            Field.integer("functionIndex", "Function Index", "0 for the main function");
    public static final Field FUNCTION_NAME = Field.text("functionName", "Function Name", "As in the source");
    public static final Field CODE_ADDRESS =
            Field.number("address", "Address", "Of the JIT code. Absent if the kernel hides addresses", Unit.ADDRESS);
    public static final Field CODE_SIZE = Field.number("size", "Size", "Of the JIT code", Unit.BYTES);
    public static final Field CODE =
            Field.text("code", "Code", "The JIT code, in base64. Absent if the kernel hides addresses");
    public static final Field ARCHITECTURE =
            Field.text("architecture", "Architecture", "Of the JIT code, as uname -m prints it");
    public static final Field LINES =
            Field.text("lines", "Lines", "JSON: each source line's offset in the JIT code, file, line and source");
    public static final Layout FUNCTION = type(
                    "Function", "Function", "The main function or a subprogram of a BPF program")
            .add(PROGRAM_ID, FUNCTION_INDEX, FUNCTION_NAME, TAG.describedAs("A hash of the function's instructions"))
            .add(CODE_ADDRESS, CODE_SIZE, CODE, ARCHITECTURE, LINES)
            .build(false);

    public static final Field BTF_DATA = Field.text("data", "Data", "The raw BTF, in base64");
    public static final Layout BTF = type("Btf", "BTF", "The type information of one or more BPF programs")
            .add(BTF_ID.describedAs("The kernel's id for the first copy of these bytes"), BTF_DATA)
            .build(false);

    public static final Field RUN_COUNT = Field.number("runCount", "Run Count", "Runs in this period", Unit.NONE);
    public static final Field RUN_TIME =
            Field.number("runTime", "Run Time", "Their time together, on all CPUs", Unit.NANOSECONDS);
    public static final Layout STATISTICS = type(
                    "ProgramStatistics",
                    "Program Statistics",
                    "How much a BPF program ran in a period, for any process")
            .add(PROGRAM_ID, PROGRAM_NAME, RUN_COUNT, RUN_TIME)
            .build(false);

    public static final Field CODE_OFFSET = Field.integer("offset", "Offset", "In the function's JIT code");
    public static final Field SOURCE_LINE = Field.text("sourceLine", "Source Line", "As FILE:LINE: SOURCE");
    public static final Layout SAMPLE = type(
                    "ProgramSample",
                    "Program Sample",
                    "A JVM thread was running a BPF program, or a helper that it called")
            .add(PROGRAM_ID, PROGRAM_NAME, FUNCTION_NAME.describedAs("The innermost BPF function"), FUNCTION_INDEX)
            .add(CODE_OFFSET, SOURCE_LINE, CommonFields.KERNEL_STACK, CommonFields.COPIED_JAVA_STACK)
            .build(true);

    public static final Field SAMPLES =
            Field.integer("samples", "Samples", "The whole that Program Sample events are a share of");
    public static final Field SAMPLE_INTERVAL =
            Field.number("interval", "Interval", "The CPU time that one sample stands for", Unit.NANOSECONDS);
    public static final Layout SAMPLE_COUNT = type(
                    "SampleCount",
                    "Sample Count",
                    "All CPU samples of the JVM's threads in a period, in a BPF program or not")
            .add(SAMPLES, SAMPLE_INTERVAL)
            .build(false);

    private ProgramEvents() {}

    /**
     * Whether a program is one of the agent's or one of libbpf's feature tests, most of which have no name. The programs
     * of a {@code load=} are {@link #OWN} too, but are the user's.
     */
    public static boolean isBuiltIn(boolean own, @Nullable String name) {
        return own
                && (name == null
                        || name.isEmpty()
                        || name.startsWith("bpfjfr_")
                        || name.startsWith("libbpf_")
                        || name.equals("det_arg_ctx"));
    }

    private static Layout.Builder type(String name, String label, String description) {
        return Layout.of("bpf." + name, label, description, "BPF", "Programs");
    }
}
