package dev.bpfjfr.linux;

/** Something held in the kernel or in native memory, whose release cannot fail. */
public interface Resource extends AutoCloseable {
    /**
     * Called when a CPU comes online, for the first time or again. The kernel does not restore the perf events of a CPU
     * that was offline.
     *
     * @return whether anything had to be opened on that CPU, in which case its events were missed until now
     */
    default boolean reopenOn(int cpu) throws BpfException {
        return false;
    }

    @Override
    void close();
}
