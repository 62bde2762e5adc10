package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Kallsyms;
import dev.bpfjfr.linux.Spelling;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The kernel functions that a kprobe can be put on, and error messages for those that it cannot. */
public final class KernelFunctions {
    /** Renamed functions whose new name is too different for a spelling suggestion to find. */
    private static final Map<String, String> RENAMED = Map.of("do_fork", "kernel_clone", "_do_fork", "kernel_clone");

    private KernelFunctions() {}

    /**
     * The traceable functions that match. Duplicate symbol names are left out, since the kernel refuses to probe them.
     */
    static List<String> matching(Glob pattern) {
        List<String> traceable;
        try (Tracefs tracefs = Tracefs.open()) {
            traceable = tracefs.traceableFunctions();
        } catch (BpfException e) {
            traceable = List.of();
        }
        List<String> all = names();
        Set<String> allowed = new HashSet<>(traceable.isEmpty() ? all : traceable);
        Map<String, Integer> uses = new TreeMap<>();
        all.stream().filter(pattern).filter(allowed::contains).forEach(name -> uses.merge(name, 1, Integer::sum));
        uses.values().removeIf(count -> count > 1);
        return List.copyOf(uses.keySet());
    }

    /**
     * Turns an old system call symbol, {@code sys_write} or {@code SyS_write}, into the current one, such as
     * {@code __x64_sys_write}. Other names are returned unchanged.
     */
    public static String todaysName(String function) {
        return function.replaceFirst(
                "^(sys|SyS)_(?=\\w+$)", Architecture.current().syscallPrefix());
    }

    static BpfException explain(String function, Errno errno) {
        List<String> known = names();
        String action = "probe " + function;
        if (known.contains(function)) {
            return new BpfException(
                    action,
                    "the function exists, but probing it there gave " + errno,
                    "The kernel forbids some functions, names that occur twice, and offsets inside an instruction:"
                            + " probe a caller, or a tracepoint.");
        }
        String call = function.substring(function.indexOf('_') + 1);
        String remedy = known.contains(todaysName(function))
                ? "For the system call, use ksyscall/" + call + " in an object, or probe=syscall:" + call + "."
                : suggest(function, known) + "It may have been renamed or inlined: see the 'list' command.";
        return new BpfException(action, "the kernel has no function '" + function + "', " + errno, remedy);
    }

    static String suggest(String function, List<String> known) {
        String renamed = RENAMED.get(function);
        if (renamed != null && known.contains(renamed)) {
            return "Did you mean " + renamed + "? ";
        }
        String close = Spelling.didYouMean(function, known);
        return close.isEmpty() && !known.isEmpty() ? "Did you mean " + Spelling.nearest(function, known) + "? " : close;
    }

    private static List<String> names() {
        return Kallsyms.functions().stream().map(Kallsyms.Symbol::name).toList();
    }
}
