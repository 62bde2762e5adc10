package dev.bpfjfr.linux;

/** Something held in the kernel or in native memory, whose release cannot fail. */
public interface Resource extends AutoCloseable {
    @Override
    void close();
}
