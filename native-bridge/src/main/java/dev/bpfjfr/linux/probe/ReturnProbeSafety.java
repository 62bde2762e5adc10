package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.KernelVersion;
import dev.bpfjfr.linux.elf.Binary;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Identifies functions on which a uretprobe is unsafe. The probe replaces the return address on the stack, which breaks
 * any code that reads or reuses that address during the call.
 */
final class ReturnProbeSafety {
    private static final Map<String, List<String>> FUNCTIONS_BY_DANGER = Map.of(
            "it returns twice, or on another stack",
            List.of(
                    "setjmp",
                    "_setjmp",
                    "__sigsetjmp",
                    "getcontext",
                    "setcontext",
                    "swapcontext",
                    "vfork",
                    "clone",
                    "clone3",
                    "__clone3"),
            "it finds its caller by the return address",
            List.of("dlopen", "dlmopen", "dlsym", "dlvsym", "dl_iterate_phdr", "backtrace", "mcount", "__fentry__"),
            "C++ exceptions can be thrown through it",
            List.of("pthread_once", "call_once", "qsort", "qsort_r", "bsearch"),
            "it is not entered by a call",
            List.of("_start", "__restore_rt", "__start_context"));

    private static final List<String> UNWINDING_MARKS = List.of(
            "__gxx_personality_v0", "__cxa_throw", "_Unwind_RaiseException", "rust_eh_personality", ".gopclntab");

    private ReturnProbeSafety() {}

    /** Why a return probe on the function is unsafe, or null. */
    static @Nullable String danger(Binary binary, String function, Tracee tracee) {
        Long address = binary.functions().get(function);
        if (seccompMayBlockTrampoline(tracee)) {
            return "on this kernel it returns through a system call that the process's seccomp filter may refuse";
        } else if (function.contains(".cold")) {
            return "this part of a function is not entered by a call";
        } else if (binary.functions().containsKey("JNI_CreateJavaVM")) {
            // JVM_* functions are called through JNI, whose stubs record the last Java frame themselves.
            return function.startsWith("JVM_") && !function.equals("JVM_handle_linux_signal")
                    ? null
                    : "HotSpot reads that address to find the Java frame that called it; in libjvm only JVM_* is safe";
        } else if (binary.functions().containsKey("_dl_debug_state")) {
            return "the dynamic linker jumps between functions and looks at its callers";
        } else if (UNWINDING_MARKS.stream().anyMatch(binary.names()::contains)) {
            return "this library unwinds its stack, for exceptions or as Go does";
        }
        // Compares addresses rather than names, because these functions have aliases.
        return FUNCTIONS_BY_DANGER.entrySet().stream()
                .filter(danger -> danger.getValue().stream()
                        .map(binary.functions()::get)
                        .anyMatch(known -> Objects.equals(known, address)))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(null);
    }

    /**
     * From Linux 6.11 to 6.13, the uretprobe trampoline makes a system call, for which a seccomp filter may kill the
     * process. That cannot be probed safely, so this checks the kernel version.
     */
    private static boolean seccompMayBlockTrampoline(Tracee tracee) {
        return Architecture.current() == Architecture.X86_64
                && KernelVersion.current() >= KernelVersion.of(6, 11, 0)
                && KernelVersion.current() < KernelVersion.of(6, 14, 0)
                && "2".equals(KernelFiles.fields(tracee.proc("status")).get("Seccomp"));
    }
}
