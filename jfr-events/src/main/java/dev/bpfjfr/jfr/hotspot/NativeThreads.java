package dev.bpfjfr.jfr.hotspot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads HotSpot's {@code JavaThread}s, which include those that Java code cannot list, such as the compilers'. */
final class NativeThreads implements BorrowedIds.Threads {
    /** {@code _thread_in_vm} and {@code _thread_in_vm_trans}. */
    private static final List<Integer> IN_VM = List.of(6, 7);

    private static final int MAX_THREADS = 1 << 20;
    private static final int ATTEMPTS = 3;

    private final OwnProcess process;
    private final int idOffset;
    private final long stateOffset;
    private final long currentList;
    private final long lengthOffset;
    private final long arrayOffset;

    NativeThreads(OwnProcess process, int idOffset) {
        this.process = process;
        this.idOffset = idOffset;
        long[] places = VmStructs.locate(List.of(
                "JavaThread._thread_state",
                "ThreadsSMRSupport._java_thread_list",
                "ThreadsList._length",
                "ThreadsList._threads"));
        stateOffset = places[0];
        currentList = places[1];
        lengthOffset = places[2];
        arrayOffset = places[3];
    }

    @Override
    public long id(long thread) {
        return process.word(thread + idOffset);
    }

    @Override
    public boolean isInVm(long thread) {
        return IN_VM.contains((int) process.word(thread + stateOffset));
    }

    @Override
    public long @Nullable [] all() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            long list = process.word(currentList);
            int length = (int) process.word(list + lengthOffset);
            long[] threads = length > 0 && length <= MAX_THREADS
                    ? process.words(process.word(list + arrayOffset), length)
                    : null;
            // Each thread's start and end replaces the list, and frees the old one.
            if (threads != null && process.word(currentList) == list) {
                return threads;
            }
        }
        return null;
    }
}
