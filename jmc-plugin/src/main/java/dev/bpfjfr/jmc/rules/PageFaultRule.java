package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.stalls.Cause;
import dev.bpfjfr.jmc.stalls.Stall;

/** Threads touched memory that the kernel had to fetch first. */
public final class PageFaultRule extends StallRule {
    public PageFaultRule() {
        super("PageFaults", "Page Faults", Cause.PAGE_FAULT, "waiting for pages");
    }

    @Override
    String solution(Stall worst) {
        String path = worst.subjectName();
        return path == null || !path.startsWith("/")
                ? "No file is known for these pages. If the host swaps, add memory, shrink the heap, or forbid it with"
                        + " memory.swap.max; if not, the kernel stacks show what they waited for."
                : "Load the file before it is needed (MappedByteBuffer.load), and leave the page cache enough memory to"
                        + " keep it, inside the cgroup's limit too.";
    }
}
