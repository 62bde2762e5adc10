package dev.bpfjfr.linux.bpf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

/** Simulates the kernel's producer, to cover interleavings that a real kernel gives only by chance. */
class RingBufferTest {
    private static final int CAPACITY = 256;

    private final ByteBuffer consumer = page(8);
    private final ByteBuffer producer = page(8);
    private final ByteBuffer data = page(2 * CAPACITY);
    private final RingBuffer ring = new RingBuffer(consumer, producer, data);
    private final List<String> received = new ArrayList<>();

    private static ByteBuffer page(int size) {
        return ByteBuffer.allocateDirect(size).order(LITTLE_ENDIAN);
    }

    /** Returns the record's position, or -1 if there is no room. */
    private long reserve(byte[] payload) {
        long position = producer.getLong(0);
        long next = position + (8 + payload.length + 7) / 8 * 8;
        if (next - consumer.getLong(0) >= CAPACITY) {
            return -1;
        }
        write(position + 8, payload);
        header(position, payload.length | 1 << 31);
        producer.putLong(0, next);
        return position;
    }

    private void header(long position, int value) {
        write(
                position,
                ByteBuffer.allocate(4).order(LITTLE_ENDIAN).putInt(value).array());
    }

    private void write(long position, byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) {
            int at = (int) ((position + i) % CAPACITY);
            data.put(at, bytes[i]).put(at + CAPACITY, bytes[i]);
        }
    }

    private void receive(ByteBuffer buffer, int offset, int length) {
        byte[] bytes = new byte[length];
        buffer.get(offset, bytes);
        received.add(HexFormat.of().formatHex(bytes));
    }

    @Property(seed = "20261225")
    void committedRecordsArriveOnceAndInOrder(@ForAll Random random) {
        // Some tries start just below 2^32, to check positions that no longer fit in 32 bits.
        long origin = random.nextBoolean() ? producer.getLong(0) : (1L << 32) - 8L * random.nextInt(40);
        consumer.putLong(0, origin);
        producer.putLong(0, origin);
        received.clear();
        List<String> committed = new ArrayList<>();
        List<Runnable> unfinished = new ArrayList<>();
        for (int step = 0; step < 200; step++) {
            byte[] payload = new byte[random.nextInt(70)];
            random.nextBytes(payload);
            boolean discard = random.nextInt(5) == 0;
            long position = reserve(payload);
            if (position >= 0) {
                unfinished.add(() -> header(position, payload.length | (discard ? 1 << 30 : 0)));
            }
            if (position >= 0 && !discard) {
                committed.add(HexFormat.of().formatHex(payload));
            }
            while (!unfinished.isEmpty() && random.nextInt(4) > 0) {
                unfinished.remove(random.nextInt(unfinished.size())).run();
            }
            if (random.nextInt(3) == 0) {
                ring.drain(this::receive, false);
            }
        }
        unfinished.forEach(Runnable::run);
        ring.drain(this::receive, true);

        assertThat(received).isNotEmpty().isEqualTo(committed);
        assertThat(consumer.getLong(0)).isEqualTo(producer.getLong(0));
    }

    @Property(seed = "20261225")
    void aRingThatDroppedSaysItWasFull(
            @ForAll @IntRange(max = 100) int length, @ForAll @IntRange(min = 1, max = 40) int count) {
        RingBuffer fresh = new RingBuffer(consumer, producer, data);
        boolean dropped = false;
        for (int i = 0; i < count; i++) {
            long position = reserve(new byte[length]);
            dropped |= position < 0;
            if (position >= 0) {
                header(position, length);
            }
        }
        int span = (length + 15) / 8 * 8;

        fresh.drain(this::receive, false);

        assertThat(fresh.takeWasFull()).isEqualTo(dropped || (count + 1) * span >= CAPACITY);
        assertThat(fresh.takeWasFull()).isFalse();
    }

    @Test
    void aProducerThatKeepsUpCannotHoldTheReader() {
        header(reserve(new byte[40]), 40);

        ring.drain(
                (buffer, offset, length) -> {
                    receive(buffer, offset, length);
                    header(reserve(new byte[40]), 40);
                },
                false);

        assertThat(received).hasSize(1);
    }
}
