package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.fs.Directory;
import dev.bpfjfr.linux.fs.Mount;
import dev.bpfjfr.linux.fs.TreeWalk;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.Libbpf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the paths at which programs, or their links, are pinned in this process's bpffs mounts. */
public final class PinSearch implements Search, TreeWalk.Visitor {
    private final Deque<Mount> mounts = new ArrayDeque<>(Mount.ofType("bpf"));
    private final Set<String> walked = new HashSet<>();
    private final Sink<String> sink;
    private @Nullable TreeWalk walk;

    public PinSearch(Sink<String> sink) {
        this.sink = sink;
    }

    @Override
    public boolean step() {
        if (walk != null && !walk.step()) {
            walk = null;
        } else if (walk == null && !mounts.isEmpty()) {
            Mount mount = mounts.remove();
            // A bind mount shows the same pins again.
            String content = mount.device() + mount.root();
            Directory root = walked.contains(content) || !Libbpf.isLoaded() ? null : mount.open();
            if (root != null) {
                walked.add(content);
                walk = new TreeWalk(root, mount.point(), this);
            }
        }
        return walk != null || !mounts.isEmpty();
    }

    @Override
    public void file(Directory parent, String parentPath) {
        try (Fd pinned = new Fd(Libbpf.bpf_obj_get(parent.path()))) {
            int id = pinned.number() < 0 ? 0 : HostPrograms.idBehind("self", pinned.number());
            if (id != 0) {
                sink.found(id, TreeWalk.resolve(parentPath, parent.name()));
            }
        }
    }

    /** Other mount namespaces may have more. */
    @Override
    public boolean isComplete() {
        return false;
    }

    @Override
    public void close() {
        if (walk != null) {
            walk.close();
        }
    }
}
