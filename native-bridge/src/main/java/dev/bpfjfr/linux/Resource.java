package dev.bpfjfr.linux;

/** Something held in the kernel or in native memory, whose release cannot fail. */
public interface Resource extends AutoCloseable {
    /**
     * A CPU has come online, for the first time or again. The kernel does not bring back a CPU's perf events.
     *
     * @return whether this had anything to open there, and so has been missing that CPU
     */
    default boolean reopenOn(int cpu) throws BpfException {
        return false;
    }

    @Override
    void close();
}
