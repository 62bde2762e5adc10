package dev.bpfjfr.jfr.hotspot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.jfr.hotspot.unwind.Memory;
import dev.bpfjfr.jfr.hotspot.unwind.Refusal;
import dev.bpfjfr.jfr.hotspot.unwind.VmTypes;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells when HotSpot may have put one method in the memory of another, after which an earlier copy of a stack would give
 * plausible wrong names. That takes the unloading of a class, or the redefinition of the one that gets the memory.
 */
final class ClassChanges implements ClassFileTransformer, AutoCloseable {
    private static final String UNLOADED_COUNTER = "java.cls.unloadedClasses";

    /** The JVM allocates a class's new methods after all transformers have seen it, which takes no longer than this. */
    private static final long TRANSFORMING_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** No copy waits this long. */
    private static final long REMEMBERED_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Instrumentation instrumentation;
    private final LongSupplier clock;
    private final Memory memory;
    private final long counter;

    /** When each class was last about to be redefined. */
    private final Map<String, Long> redefined = new ConcurrentHashMap<>();

    private final AtomicLong redefinitions = new AtomicLong();
    private volatile long lastRedefinition;

    ClassChanges(Instrumentation instrumentation, VmTypes vm, Memory memory, LongSupplier clock) throws Refusal {
        this.instrumentation = instrumentation;
        this.memory = memory;
        this.clock = clock;
        counter = findCounter(vm, memory);
        instrumentation.addTransformer(this, true);
    }

    private static long findCounter(VmTypes vm, Memory memory) throws Refusal {
        long prologue = vm.member("PerfMemory._prologue").of(memory, 0);
        if (prologue != 0) {
            ByteBuffer wanted = UTF_8.encode(UNLOADED_COUNTER + '\0');
            long entry = prologue + vm.member("PerfDataPrologue.entry_offset").of(memory, prologue);
            for (long left = vm.member("PerfDataPrologue.num_entries").of(memory, prologue); left > 0; left--) {
                long name = entry + vm.member("PerfDataEntry.name_offset").of(memory, entry);
                if (wanted.equals(memory.tryRead(name, wanted.limit()))) {
                    return entry + vm.member("PerfDataEntry.data_offset").of(memory, entry);
                }
                entry += vm.member("PerfDataEntry.entry_length").of(memory, entry);
            }
        }
        throw new Refusal("with -XX:-UsePerfData the JVM does not count the classes that it unloads");
    }

    /** Of the count of unloaded classes. */
    long counterAddress() {
        return counter;
    }

    long unloaded() throws Refusal {
        return memory.readWord(counter);
    }

    long redefinitions() {
        return redefinitions.get();
    }

    /** Whether any frame's class may have got new methods since that time. */
    boolean redefinesAny(List<String> frames, long since) {
        if (lastRedefinition < since - TRANSFORMING_NANOS) {
            if (lastRedefinition < since - REMEMBERED_NANOS && !redefined.isEmpty()) {
                redefined.values().removeIf(time -> time < since - REMEMBERED_NANOS);
            }
            return false;
        }
        return frames.stream()
                .map(frame -> redefined.get(frame.substring(0, frame.lastIndexOf('.'))))
                .anyMatch(time -> time != null && time >= since - TRANSFORMING_NANOS);
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> type,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        if (type != null) {
            long now = clock.getAsLong();
            redefined.put(type.getName(), now);
            lastRedefinition = now;
            redefinitions.incrementAndGet();
        }
        return null;
    }

    @Override
    public void close() {
        instrumentation.removeTransformer(this);
    }
}
