package dev.bpfjfr.collector.programs;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.Attachment;
import dev.bpfjfr.linux.bpf.CgroupSearch;
import dev.bpfjfr.linux.bpf.HolderSearch;
import dev.bpfjfr.linux.bpf.NetworkSearch;
import dev.bpfjfr.linux.bpf.PinSearch;
import dev.bpfjfr.linux.net.NetworkNamespace;
import dev.bpfjfr.linux.process.Tracee;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Searches the host for attachments without a link, and for the holders and pins of programs whose load was not seen. */
final class HostSearches {
    private final SearchJob<Attachment> network = new SearchJob<>();
    private final SearchJob<Attachment> cgroups = new SearchJob<>();
    private final SearchJob<Holder> holders = new SearchJob<>();
    private final SearchJob<String> pins = new SearchJob<>();
    private final SearchThread thread;
    private final FeatureContext context;
    private final Tracee jvm;

    HostSearches(FeatureContext context) {
        this.context = context;
        jvm = context.tracee();
        thread = new SearchThread(List.of(network, cgroups, holders, pins), context::wake);
    }

    void start() {
        try {
            context.resources().own(thread).start();
        } catch (BpfException e) {
            context.degrade(
                    e.getMessage() + " Until then, holders, pins and attachments without a link are not listed.");
        }
    }

    /** Starts the searches that {@code some} programs call for. Their findings replace those for {@code all}. */
    void request(Collection<Program> some, Collection<Program> all) {
        if (some.stream().anyMatch(program -> attachmentJob(program) == network)) {
            Set<String> types = typesOf(all);
            network.request(sink -> new NetworkSearch(types, namespaces(), sink));
        }
        if (some.stream().anyMatch(program -> attachmentJob(program) == cgroups)) {
            Set<String> types = typesOf(all);
            cgroups.request(sink -> new CgroupSearch(types, sink));
        }
        if (some.stream().anyMatch(program -> !program.loadSeen)) {
            Set<Integer> ids = all.stream()
                    .filter(program -> !program.loadSeen)
                    .map(program -> program.id)
                    .collect(toUnmodifiableSet());
            pins.request(PinSearch::new);
            holders.request(sink -> new HolderSearch(ids, (id, pid) -> {
                Holder holder = Holder.of(pid, jvm);
                if (holder != null) {
                    sink.found(id, holder);
                }
            }));
        }
        thread.wake();
    }

    private static Set<String> typesOf(Collection<Program> programs) {
        return programs.stream().map(program -> String.valueOf(program.type)).collect(toUnmodifiableSet());
    }

    /** A network plugin attaches at either end of a container's veth pair, and {@code attach} can see both. */
    private List<NetworkNamespace> namespaces() {
        if (jvm.isSelf()) {
            return List.of(NetworkNamespace.ofThisThread());
        }
        NetworkNamespace jvms = NetworkNamespace.at(jvm.proc("ns/net"));
        NetworkNamespace own = NetworkNamespace.at("/proc/self/ns/net");
        return jvms.inode() == own.inode() ? List.of(own) : List.of(jvms, own);
    }

    private @Nullable SearchJob<Attachment> attachmentJob(Program program) {
        String type = String.valueOf(program.type);
        if (NetworkSearch.PROGRAM_TYPES.contains(type)) {
            return network;
        }
        return CgroupSearch.PROGRAM_TYPES.contains(type) ? cgroups : null;
    }

    /** Gives the searches a moment to end. A slower one is heard of through {@link #takeNews}. */
    void await() {
        thread.await();
    }

    boolean takeNews() {
        boolean news = thread.takeNews();
        if (news && thread.failure() != null) {
            context.degrade(
                    "The search for holders, pins and attachments without a link ended: " + thread.failure() + ".");
        }
        return news;
    }

    /** The program's lists: what its last look-up gave, and what the last searches found. */
    ProgramLists listsOf(Program program) {
        List<Attachment> attachments = program.links;
        int omitted = 0;
        SearchJob<Attachment> job = attachmentJob(program);
        if (attachments != null && job != null) {
            Findings<Attachment> found = job.latest();
            attachments = new ArrayList<>(attachments);
            attachments.addAll(found.of(program));
            attachments = attachments.isEmpty() && !found.covers(program) ? null : attachments;
            omitted = found.omittedOf(program);
        }
        return new ProgramLists(attachments, omitted, program.maps);
    }

    References referencesOf(Program program) {
        return program.loadSeen
                ? References.NONE
                : new References(holders.latest().of(program), pins.latest().of(program));
    }
}
