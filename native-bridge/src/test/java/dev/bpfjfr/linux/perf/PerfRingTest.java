package dev.bpfjfr.linux.perf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Simulates the kernel's producer, to cover wrap-arounds, padding and losses that are rare with a real kernel. */
class PerfRingTest {
    private static final int PAGE = 4096;
    private static final int CAPACITY = 512;

    private static final class Producer {
        final ByteBuffer mapping = ByteBuffer.allocateDirect(PAGE + CAPACITY).order(LITTLE_ENDIAN);
        long unreported;
        long reported;

        boolean write(int type, ByteBuffer body) {
            int size = 8 + body.capacity() + (unreported > 0 ? 24 : 0);
            if (mapping.getLong(1024) + size - mapping.getLong(1032) >= CAPACITY) {
                unreported++;
                return false;
            }
            if (unreported > 0) {
                append(2, body(16).putLong(8, unreported));
                reported += unreported;
                unreported = 0;
            }
            append(type, body);
            return true;
        }

        private void append(int type, ByteBuffer body) {
            ByteBuffer record = body(8 + body.capacity());
            record.putInt(type)
                    .putShort((short) 0)
                    .putShort((short) record.capacity())
                    .put(body.array());
            long head = mapping.getLong(1024);
            for (byte b : record.array()) {
                mapping.put(PAGE + (int) (head++ % CAPACITY), b);
            }
            mapping.putLong(1024, head);
        }
    }

    private static ByteBuffer body(int size) {
        return ByteBuffer.allocate(size).order(LITTLE_ENDIAN);
    }

    @Property(seed = "20261225")
    void samplesArriveWholeAndLossesAddUp(@ForAll Random random) {
        Producer kernel = new Producer();
        long origin = (1L << 32) - 8L * random.nextInt(200);
        kernel.mapping.putLong(1024, origin).putLong(1032, origin);
        PerfRing ring = new PerfRing(kernel.mapping, PAGE);
        List<String> sent = new ArrayList<>();
        List<String> received = new ArrayList<>();
        PerfBuffer.Handler handler = RawSamples.decode((pid, tid, time, data, offset, length) -> {
            byte[] raw = new byte[length];
            data.get(offset, raw);
            received.add(pid + " " + tid + " " + time + " " + HexFormat.of().formatHex(raw));
        });
        for (int i = 0; i < 200; i++) {
            // The kernel pads the raw bytes so that they end on a multiple of 8, and includes the padding in the size.
            byte[] raw = new byte[(random.nextInt(120) + 11) / 8 * 8 - 4];
            random.nextBytes(raw);
            if (kernel.write(
                    9,
                    body(20 + raw.length)
                            .putInt(7)
                            .putInt(i)
                            .putLong(-i)
                            .putInt(raw.length)
                            .put(raw))) {
                sent.add("7 " + i + " " + -i + " " + HexFormat.of().formatHex(raw));
            }
            if (random.nextInt(6) == 0) {
                ring.drain(handler);
            }
        }
        ring.drain(handler);

        assertThat(received).isEqualTo(sent);
        assertThat(ring.lost()).isEqualTo(kernel.reported).isEqualTo(200 - sent.size() - kernel.unreported);
        assertThat(ring.drain(handler)).isFalse();
    }

    @Property
    void onlyARetryingHandlerGetsTheRecordOnWhichItFailedAgain(@ForAll boolean retries) {
        Producer kernel = new Producer();
        List.of(21, 22, 23).forEach(type -> kernel.write(type, body(8)));
        PerfRing ring = new PerfRing(kernel.mapping, PAGE);
        List<Integer> seen = new ArrayList<>();
        PerfBuffer.RetryingHandler retrying = (type, data, offset, length) -> {
            seen.add(type);
            if (seen.size() == 2) {
                throw new OutOfMemoryError();
            }
        };
        PerfBuffer.Handler plain = retrying::record;
        PerfBuffer.Handler handler = retries ? retrying : plain;

        assertThatThrownBy(() -> ring.drain(handler)).isInstanceOf(OutOfMemoryError.class);
        ring.drain(handler);

        assertThat(seen).isEqualTo(retries ? List.of(21, 22, 22, 23) : List.of(21, 22, 23));
    }

    @Property(seed = "20261225")
    void sideBandRecordsAreReadForwards(
            @ForAll @IntRange(min = 1, max = 40) int nameLength, @ForAll @IntRange(max = 4) int staleWords) {
        String name = "n".repeat(nameLength);
        int padded = (nameLength + 8) / 8 * 8;
        ByteBuffer body = body(16 + padded + 24 + 8 * staleWords);
        Arrays.fill(body.array(), 16 + padded, body.capacity(), (byte) 0x55);
        body.putLong(0xf00d).putInt(99).putShort((short) 1).putShort((short) 0).put(name.getBytes(UTF_8));
        body.position(16 + padded).putInt(1).putInt(2).putLong(3).putInt(4);
        Producer kernel = new Producer();
        kernel.write(17, body);
        List<SideBand.Notice> notices = new ArrayList<>();

        new PerfRing(kernel.mapping, PAGE).drain(SideBand.decode(notices::add));

        assertThat(notices).containsExactly(new SideBand.Symbol(new SideBand.Origin(1, 2, 3, 4), 0xf00d, 99, name));
    }
}
