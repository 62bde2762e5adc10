package dev.bpfjfr.linux.bpf;

import org.jspecify.annotations.Nullable;

/** Where a BPF program is attached. The target is null if the kernel does not report it. */
public record Attachment(
        int programId, String kind, @Nullable String target) {}
