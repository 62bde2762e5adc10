package dev.bpfjfr.linux.fs;

import dev.bpfjfr.linux.Resource;
import java.util.ArrayDeque;
import java.util.Deque;

/** Walks one mount depth first, a few entries at a time. It holds one descriptor for each level, and no list. */
public final class TreeWalk implements Resource {
    public interface Visitor {
        default void directory(Directory directory, String path) {}

        /** @param parent its cursor is on the file */
        default void file(Directory parent, String parentPath) {}
    }

    private static final int MAX_DEPTH = 24;
    private static final int ENTRIES_PER_STEP = 64;

    private record Level(Directory directory, String path) {}

    private final Deque<Level> levels = new ArrayDeque<>();
    private final Visitor visitor;
    private boolean rootVisited;
    private boolean complete = true;

    /** @param root is closed by the walk */
    public TreeWalk(Directory root, String path, Visitor visitor) {
        this.visitor = visitor;
        levels.push(new Level(root, path));
    }

    public static String resolve(String parent, String name) {
        return parent.endsWith("/") ? parent + name : parent + "/" + name;
    }

    /** False once the walk has ended. */
    public boolean step() {
        if (!rootVisited) {
            rootVisited = true;
            visitor.directory(levels.element().directory, levels.element().path);
        }
        for (int i = 0; i < ENTRIES_PER_STEP && !levels.isEmpty(); i++) {
            Level level = levels.element();
            if (!level.directory.next()) {
                levels.pop().directory.close();
            } else if (level.directory.isFile()) {
                visitor.file(level.directory, level.path);
            } else if (level.directory.isDirectory()) {
                descend(level);
                break;
            }
        }
        return !levels.isEmpty();
    }

    private void descend(Level parent) {
        String path = resolve(parent.path, parent.directory.name());
        Directory child = levels.size() <= MAX_DEPTH ? parent.directory.enter() : null;
        if (child == null) {
            complete = false;
        } else {
            levels.push(new Level(child, path));
            visitor.directory(child, path);
        }
    }

    /** False if a directory was left out. */
    public boolean isComplete() {
        return complete;
    }

    @Override
    public void close() {
        while (!levels.isEmpty()) {
            levels.pop().directory.close();
        }
    }
}
