package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.Resource;

/**
 * A search for something about programs that the kernel has no list of. It goes in short steps, so that the caller can
 * pace it. A step can still sleep on a kernel lock, such as RTNL or {@code cgroup_mutex}. One thread must do them all.
 */
public interface Search extends Resource {
    interface Sink<T> {
        void found(int programId, T value);
    }

    /** False once the search has ended. */
    boolean step();

    /** False if some of what was to be searched could not be. */
    boolean isComplete();
}
