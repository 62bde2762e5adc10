package dev.bpfjfr.analysis.interval;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Both structures against the obvious, slow way. */
class IntervalsTest {
    record Piece(long start, long end) implements Interval {}

    @Provide
    Arbitrary<Piece> piece() {
        return Combinators.combine(
                        Arbitraries.longs().between(0, 100), Arbitraries.longs().between(0, 60))
                .as((start, length) -> new Piece(start, start + length));
    }

    @Provide
    Arbitrary<List<Piece>> pieces() {
        return piece().list().ofMaxSize(20);
    }

    @Property
    void eachInstantGoesToItsFirstClaimant(@ForAll("piece") Piece whole, @ForAll("pieces") List<Piece> claims) {
        IntervalSet left = new IntervalSet(whole);
        BitSet free = new BitSet();
        free.set((int) whole.start, (int) whole.end);
        for (Piece claim : claims) {
            int before = free.cardinality();
            free.clear((int) claim.start, (int) claim.end);
            assertThat(left.remove(claim)).isEqualTo(before - free.cardinality());
        }
        assertThat(left.nanos()).isEqualTo(free.cardinality());
    }

    @Property
    void anIndexFindsAllThatOverlap(@ForAll("piece") Piece small, @ForAll("pieces") List<Piece> pieces) {
        // Up to 24 s, since long intervals are kept apart.
        UnaryOperator<Piece> stretch = piece -> new Piece(piece.start * 400_000_000, piece.end * 400_000_000);
        Piece window = stretch.apply(small);
        List<Piece> intervals = pieces.stream().map(stretch).toList();
        assertThat(new IntervalIndex<>(intervals).during(window))
                .containsExactlyInAnyOrderElementsOf(
                        intervals.stream().filter(window::overlaps).toList());
    }
}
