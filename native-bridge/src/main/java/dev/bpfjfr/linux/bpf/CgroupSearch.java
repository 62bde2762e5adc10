package dev.bpfjfr.linux.bpf;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.fs.Directory;
import dev.bpfjfr.linux.fs.Mount;
import dev.bpfjfr.linux.fs.TreeWalk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the programs that are attached to cgroups without a link, as {@code bpftool cgroup tree} does. */
public final class CgroupSearch implements Search, TreeWalk.Visitor {
    public static final Set<String> PROGRAM_TYPES =
            AttachType.ofCgroups().map(type -> type.programType).collect(toUnmodifiableSet());

    private static final long ROOT_CGROUP_ID = 1;

    private final List<AttachType> types;
    private final LinkFilter filter;
    private final ProgramQuery query;
    private @Nullable TreeWalk walk;
    private boolean fromRoot;

    /** @param programTypes those that are loaded. Each attach type costs a call for each cgroup */
    public CgroupSearch(Set<String> programTypes, Sink<Attachment> sink) throws BpfException {
        types = AttachType.taking(programTypes, AttachType.ofCgroups());
        filter = new LinkFilter(sink);
        List<Mount> mounts = Mount.ofType("cgroup2").stream()
                .sorted(Comparator.comparingInt(mount -> depth(mount.root())))
                .toList();
        query = new ProgramQuery();
        for (Mount mount : mounts) {
            Directory root = mount.open();
            if (root != null) {
                fromRoot = idOf(root) == ROOT_CGROUP_ID;
                walk = new TreeWalk(root, mount.root(), this);
                break;
            }
        }
    }

    /** A mount from outside the cgroup namespace has a root such as "/../..", and shows the most. */
    private static int depth(String root) {
        int depth = 0;
        for (String name : root.split("/", -1)) {
            depth += name.isEmpty() ? 0 : name.equals("..") ? -1 : 1;
        }
        return depth;
    }

    /** A cgroup's id is its inode number. */
    private static long idOf(Directory cgroup) {
        try {
            return (Long) Files.getAttribute(Path.of(cgroup.descriptorPath()), "unix:ino");
        } catch (IOException e) {
            return 0;
        }
    }

    @Override
    public void directory(Directory cgroup, String path) {
        List<Attachment> found = query.attachedTo(cgroup.descriptor(), types, path);
        if (!found.isEmpty()) {
            filter.offer(found, "cgroup", HostLinks.cgroup(idOf(cgroup)));
        }
    }

    @Override
    public boolean step() {
        return walk != null && !query.isRefused() && walk.step();
    }

    @Override
    public boolean isComplete() {
        return walk != null && fromRoot && walk.isComplete() && !query.isRefused();
    }

    @Override
    public void close() {
        query.close();
        if (walk != null) {
            walk.close();
        }
    }
}
