package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;

/** The event type of virtual threads. docs/virtual-threads.md has the format of the list. */
public final class VirtualEvents {
    public static final Field THREADS =
            Field.text("threads", "Threads", "The ids and names of those in the list, as JSON");
    public static final Field STACKS =
            Field.text("stacks", "Stacks", "The Java stacks that no recent list has defined, as JSON");
    public static final Field ENTRIES =
            Field.text("entries", "Entries", "One a line: a mount, a wait or a stack, with its thread and times");

    /** The key of a stack's id. Its frames are under {@code javaStack}. */
    public static final String STACK_ID = "id";

    // What a line begins with.
    public static final char MOUNT = 'm';
    public static final char WAIT = 'w';
    public static final char STACK = 's';

    public static final Layout LIST = KernelEvents.type(
                    "VirtualThreadList",
                    "Virtual Thread List",
                    "The longest mounts and waits of virtual threads in a period",
                    "Threads")
            .add(WaitEvents.COUNT, WaitEvents.PERIOD_MICROS, WaitEvents.KINDS, THREADS, STACKS, ENTRIES)
            .build(false);

    private VirtualEvents() {}
}
