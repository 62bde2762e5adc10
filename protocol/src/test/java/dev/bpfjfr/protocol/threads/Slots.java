package dev.bpfjfr.protocol.threads;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.protocol.threads.SlotLayout.Member;
import java.nio.ByteBuffer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An array of slots that a test writes, with its members in another order than in C. */
public final class Slots {
    public static final SlotLayout LAYOUT = new SlotLayout(
            4,
            8 * Member.values().length,
            Stream.of(Member.values())
                    .collect(Collectors.toMap(
                            member -> member, member -> 8 * (Member.values().length - 1 - member.ordinal()))),
            8,
            Stream.of(Phase.values())
                    .collect(Collectors.toMap(phase -> phase, phase -> (phase.ordinal() + 2) % Phase.values().length)),
            1_000_000);

    final ByteBuffer bytes = ByteBuffer.allocate(LAYOUT.bytes()).order(LITTLE_ENDIAN);

    Slots set(int slot, Member member, long value) {
        bytes.putLong(slot * LAYOUT.slotBytes() + LAYOUT.offset(member), value);
        return this;
    }

    Slots set(int slot, Phase phase) {
        return set(slot, Member.PHASE, LAYOUT.phases().get(phase));
    }
}
