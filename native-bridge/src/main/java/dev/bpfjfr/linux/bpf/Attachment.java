package dev.bpfjfr.linux.bpf;

import org.jspecify.annotations.Nullable;

/** Where a program runs. The target is null if the kernel does not tell. */
public record Attachment(
        int programId, String kind, @Nullable String target) {}
