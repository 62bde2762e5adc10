package dev.bpfjfr.jmc.stalls;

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
class SpansTest {
    record Piece(long start, long end) implements Span {}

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
        Unclaimed unclaimed = new Unclaimed(whole);
        BitSet free = new BitSet();
        free.set((int) whole.start, (int) whole.end);
        for (Piece claim : claims) {
            int before = free.cardinality();
            free.clear((int) claim.start, (int) claim.end);
            assertThat(unclaimed.claim(claim)).isEqualTo(before - free.cardinality());
        }
        assertThat(unclaimed.nanos()).isEqualTo(free.cardinality());
    }

    @Property
    void aTimelineFindsAllThatOverlap(@ForAll("piece") Piece small, @ForAll("pieces") List<Piece> pieces) {
        // Up to 24 s, since long spans are kept apart.
        UnaryOperator<Piece> stretch = piece -> new Piece(piece.start * 400_000_000, piece.end * 400_000_000);
        Piece window = stretch.apply(small);
        List<Piece> spans = pieces.stream().map(stretch).toList();
        assertThat(new Timeline<>(spans).during(window))
                .containsExactlyInAnyOrderElementsOf(
                        spans.stream().filter(window::overlaps).toList());
    }
}
