package dev.bpfjfr.collector.programs;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.Attachment;
import dev.bpfjfr.linux.bpf.HostLinks;
import dev.bpfjfr.linux.bpf.MapInfo;
import dev.bpfjfr.linux.bpf.PerfAttachments;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Looks up programs' links and perf attachments, and which maps they use. */
final class ProgramLinks {
    private static final Set<String> ON_PERF_EVENTS = Set.of("kprobe", "tracepoint");

    /** A host can have millions of descriptors, and a dump waits for the search. */
    private static final long SEARCH_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final HostLinks links = new HostLinks();

    /** The processes that were last seen with perf attachments. They are searched first. */
    private final Set<Integer> holders = new HashSet<>();

    private int searchedUpTo;

    /**
     * Updates the programs.
     *
     * @param searchHost whether to look beyond the programs' loaders and the known holders
     */
    void refresh(Collection<Program> programs, boolean searchHost) throws BpfException {
        Map<Integer, Set<Attachment>> found = new HashMap<>();
        Consumer<Attachment> add =
                attachment -> found.computeIfAbsent(attachment.programId(), id -> new LinkedHashSet<>())
                        .add(attachment);
        links.read().forEach(add);
        List<Program> onPerfEvents = programs.stream()
                .filter(program -> ON_PERF_EVENTS.contains(String.valueOf(program.type)))
                .toList();
        Set<Integer> likely = new TreeSet<>(holders);
        onPerfEvents.forEach(program -> likely.add(Objects.requireNonNullElse(program.loaderPid, 0)));
        if (!onPerfEvents.isEmpty()) {
            likely.forEach(pid -> search(pid, add));
        }
        if (searchHost
                && onPerfEvents.stream()
                        .anyMatch(program -> described(found, program).stream().allMatch(at -> at.target() == null))) {
            searchOthers(likely, add);
        }
        for (Program program : programs) {
            List<MapInfo> maps = MapInfo.ofProgram(program.id);
            if (maps != null) {
                program.links = described(found, program);
                program.maps = maps;
            }
        }
    }

    private void search(int pid, Consumer<Attachment> add) {
        List<Attachment> attachments = PerfAttachments.of(pid);
        attachments.forEach(add);
        if (attachments.isEmpty()) {
            holders.remove(pid);
        } else {
            holders.add(pid);
        }
    }

    /** Goes on from where the last search ran out of time. */
    private void searchOthers(Set<Integer> searched, Consumer<Attachment> add) {
        long deadline = System.nanoTime() + SEARCH_NANOS;
        for (int pid : new TreeSet<>(PerfAttachments.allProcesses()).tailSet(searchedUpTo, false)) {
            if (!searched.contains(pid)) {
                search(pid, add);
            }
            if (System.nanoTime() - deadline > 0) {
                searchedUpTo = pid;
                return;
            }
        }
        searchedUpTo = 0;
    }

    /** An old kernel's link says only that there is a perf event, and the search may have told which. */
    private static List<Attachment> described(Map<Integer, Set<Attachment>> found, Program program) {
        Set<Attachment> all = found.getOrDefault(program.id, Set.of());
        return all.stream()
                .filter(attachment -> all.size() == 1 || !attachment.kind().equals(HostLinks.UNDESCRIBED_PERF_EVENT))
                .toList();
    }
}
