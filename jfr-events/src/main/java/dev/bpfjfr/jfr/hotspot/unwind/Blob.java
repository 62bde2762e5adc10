package dev.bpfjfr.jfr.hotspot.unwind;

import org.jspecify.annotations.Nullable;

/** One piece of the code cache: a compiled method, or some of the JVM's stubs. */
final class Blob {
    /** The address of its {@code HeapBlock}. */
    final long block;

    final long end;
    final String name;
    final int frameBytes;

    /** Null for stubs. */
    final @Nullable Nmethod nmethod;

    /** Differs once the block has been freed or used again. */
    final long identity;

    /** When it was last known to be there, on the clock of the copies. */
    long seenAt;

    Blob(long block, long end, String name, int frameBytes, @Nullable Nmethod nmethod, long identity, long seenAt) {
        this.block = block;
        this.end = end;
        this.name = name;
        this.frameBytes = frameBytes;
        this.nmethod = nmethod;
        this.identity = identity;
        this.seenAt = seenAt;
    }
}
