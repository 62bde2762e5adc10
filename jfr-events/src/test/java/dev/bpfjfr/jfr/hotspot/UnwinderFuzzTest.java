package dev.bpfjfr.jfr.hotspot;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.Platform;
import dev.bpfjfr.jfr.hotspot.unwind.Machine;
import dev.bpfjfr.jfr.hotspot.unwind.Memory;
import dev.bpfjfr.jfr.hotspot.unwind.Refusal;
import dev.bpfjfr.jfr.hotspot.unwind.Unwinder;
import dev.bpfjfr.jfr.hotspot.unwind.VmTypes;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.stacks.StackLayout;
import dev.bpfjfr.protocol.stacks.StackLayout.Member;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Damages copies of a real stack, and the JVM's memory as the unwinder sees it. The only outcomes are a stack and a refusal,
 * after a bounded number of reads. {@code -Dfuzz.rounds} sets how many for each property.
 */
class UnwinderFuzzTest {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 4000);
    private static final int MAX_READS = 200_000;

    private static final OwnMemory MEMORY = new OwnMemory();
    private static TrialThread trial;
    private static StackCopy real;

    /** Flips bits in some of what is read. */
    private static final class Unreliable implements Memory {
        final Random random = new Random(1);
        double damagedShare;
        int reads;

        @Override
        public ByteBuffer tryRead(long address, int length) {
            return tryGather(new long[] {address}, length);
        }

        @Override
        public ByteBuffer tryGather(long[] addresses, int length) {
            assertThat(++reads).isLessThan(MAX_READS);
            ByteBuffer bytes = MEMORY.tryGather(addresses, length);
            while (bytes != null && length > 0 && random.nextDouble() < damagedShare) {
                int at = random.nextInt(bytes.limit());
                bytes.put(at, (byte)
                        (random.nextBoolean() ? bytes.get(at) ^ (1 << random.nextInt(8)) : random.nextInt(3) - 1));
            }
            return bytes;
        }
    }

    @BeforeAll
    static void copyAStack() throws Exception {
        // The innermost frames become compiled ones.
        for (int i = 0; i < 50_000; i++) {
            TrialThread.descend(TrialThread.DEPTH, () -> {});
        }
        trial = new TrialThread(
                self -> Stream.of(1).forEach(one -> TrialThread.descend(TrialThread.DEPTH, self::rest)));
        trial.thread.getStackTrace();
        VmTypes vm = VmStructs.types();
        long anchor = vm.place("JavaThread._anchor");
        StackLayout layout = new StackLayout(
                Map.of(
                        Member.UNLOADED_CLASSES, vm.place("CodeCache._heaps"),
                        Member.STACK_BASE, vm.place("JavaThread._stack_base"),
                        Member.ANCHOR_SP, anchor + vm.place("JavaFrameAnchor._last_Java_sp"),
                        Member.ANCHOR_PC, anchor + vm.place("JavaFrameAnchor._last_Java_pc"),
                        Member.ANCHOR_FP, anchor + vm.place("JavaFrameAnchor._last_Java_fp")),
                true);
        java.lang.reflect.Field address = Thread.class.getDeclaredField("eetop");
        address.setAccessible(true);
        real = new RestingStacks(MEMORY, layout).copy(address.getLong(trial.thread), 0);
    }

    @AfterAll
    static void endTheThread() {
        trial.close();
    }

    private static Unwinder unwinder(Memory memory, boolean isArm64) throws Refusal {
        return new Unwinder(VmStructs.types(), memory, Machine.of(isArm64), System::nanoTime);
    }

    @Test
    void theUndamagedCopyGivesItsFrames() throws Exception {
        Unwinder.Stack stack = unwinder(MEMORY, Platform.isARM()).unwind(real);

        assertThat(stack.isWhole()).isTrue();
        assertThat(stack.frames())
                .filteredOn(frame -> frame.startsWith(TrialThread.FRAME))
                .hasSize(TrialThread.DEPTH);
    }

    @Test
    void aCopyThatIsCutOffGivesTheInnermostFramesOnlyIfItSaysSo() throws Exception {
        Unwinder unwinder = unwinder(MEMORY, Platform.isARM());
        List<String> whole = unwinder.unwind(real).frames();
        ByteBuffer part = real.bytes().slice(0, 640).order(LITTLE_ENDIAN);

        List<String> frames = unwinder.unwind(copy(real.registers(), real.anchor(), part, true, List.of()))
                .frames();

        assertThat(frames).hasSizeBetween(2, whole.size() - 1).isEqualTo(whole.subList(0, frames.size()));
        assertThatThrownBy(() -> unwinder.unwind(copy(real.registers(), real.anchor(), part, false, List.of())))
                .isInstanceOf(Refusal.class);
    }

    @ParameterizedTest
    @CsvSource({"false,0", "true,0", "false,0.02", "true,0.02", "false,0.4"})
    void anyBytesGiveAStackOrARefusal(boolean isArm64, double damagedShare) throws Exception {
        Unreliable memory = new Unreliable();
        Unwinder unwinder = unwinder(memory, isArm64);
        Random random = new Random(2);
        memory.damagedShare = damagedShare;
        int refusals = 0;

        for (int round = 0; round < ROUNDS; round++) {
            memory.reads = 0;
            if (damagedShare > 0) {
                unwinder.forget();
            }
            try {
                assertThat(unwinder.unwind(damaged(random)).frames()).isNotEmpty();
            } catch (Refusal e) {
                refusals++;
            }
        }

        assertThat(refusals).isPositive();
        if (isArm64 == Platform.isARM() && damagedShare == 0) {
            assertThat(refusals)
                    .as("the damage leaves some walks to go all the way")
                    .isLessThan(ROUNDS);
        }
    }

    private static StackCopy damaged(Random random) {
        int length = random.nextInt(4) > 0
                ? real.bytes().limit()
                : random.nextInt(real.bytes().limit());
        ByteBuffer bytes =
                ByteBuffer.allocate(length).put(0, real.bytes(), 0, length).order(LITTLE_ENDIAN);
        for (int changes = random.nextInt(1 << random.nextInt(8)); changes > 0 && length >= Long.BYTES; changes--) {
            bytes.putLong(Long.BYTES * random.nextInt(Math.min(length, 3000) / Long.BYTES), word(random));
        }
        StackCopy.Anchor anchor = switch (random.nextInt(4)) {
            case 0 -> real.anchor();
            case 1 ->
                new StackCopy.Anchor(
                        stackAddress(random), random.nextBoolean() ? 0 : word(random), stackAddress(random));
            default -> null;
        };
        return copy(
                new StackCopy.Registers(
                        word(random),
                        random.nextInt(8) > 0 ? stackAddress(random) : word(random),
                        stackAddress(random),
                        word(random),
                        word(random)),
                anchor,
                bytes,
                random.nextBoolean(),
                Collections.nCopies(
                        random.nextInt(3), new StackCopy.Chunk(bytes, random.nextInt(2 * length + 1) - 16)));
    }

    private static long stackAddress(Random random) {
        return real.address() + Long.BYTES * random.nextInt(300);
    }

    /** Mostly values that get past the first checks: those of the stack itself, and their neighbours. */
    private static long word(Random random) {
        long own = real.bytes().getLong(Long.BYTES * random.nextInt(300));
        return switch (random.nextInt(8)) {
            case 0 -> random.nextLong();
            case 1 -> random.nextInt(64) - 32;
            case 2 -> stackAddress(random);
            case 3 -> own + random.nextInt(4096) - 2048;
            case 4 -> own + random.nextInt(1 << 20) - (1 << 19);
            case 5 -> (random.nextBoolean() ? Long.MAX_VALUE : Long.MIN_VALUE) - Long.BYTES * random.nextInt(4);
            default -> own;
        };
    }

    private static StackCopy copy(
            StackCopy.Registers registers,
            StackCopy.Anchor anchor,
            ByteBuffer bytes,
            boolean isTruncated,
            List<StackCopy.Chunk> chunks) {
        return new StackCopy(
                1, System.nanoTime(), 0, registers, anchor, real.address(), bytes, isTruncated, chunks, null);
    }
}
