package dev.bpfjfr.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bpfjfr.protocol.WireTag;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The version changes whenever the bytes of a message would, and only then. */
class VersionTest {
    sealed interface Original {
        @WireTag('a')
        record Opened(int fd, int flags) implements Original {}

        @WireTag('b')
        record Closed() implements Original {}
    }

    sealed interface RenamedAndReordered {
        @WireTag('b')
        record Ended() implements RenamedAndReordered {}

        @WireTag('a')
        record Begun(int fd, int flags) implements RenamedAndReordered {}
    }

    sealed interface OtherTag {
        @WireTag('a')
        record Opened(int fd, int flags) implements OtherTag {}

        @WireTag('c')
        record Closed() implements OtherTag {}
    }

    sealed interface OneLess {
        @WireTag('a')
        record Opened(int fd, int flags) implements OneLess {}
    }

    sealed interface TagUsedTwice {
        @WireTag('a')
        record Opened() implements TagUsedTwice {}

        @WireTag('a')
        record Closed() implements TagUsedTwice {}
    }

    record Pair(int fd, int flags) {}

    record Swapped(int flags, int fd) {}

    record Wider(int fd, long flags) {}

    record Longer(int fd, int flags, boolean shared) {}

    record MayLack(int fd, @Nullable Integer flags) {}

    record OfPairs(List<Pair> items) {}

    record OfWider(List<Wider> items) {}

    enum Two {
        ON,
        OFF
    }

    enum Reversed {
        OFF,
        ON
    }

    record OfTwo(Two state) {}

    record OfReversed(Reversed state) {}

    private static int versionOf(Class<?> root) {
        return Handshake.versionOf(new WireFormat<>(root, 100, 100));
    }

    @Test
    void namesAndOrderOfClassesDoNotCount() {
        assertThat(versionOf(RenamedAndReordered.class)).isEqualTo(versionOf(Original.class));
    }

    @Test
    void everyChangeToTheBytesCounts() {
        assertThat(Stream.of(
                                Original.class,
                                OtherTag.class,
                                OneLess.class,
                                Pair.class,
                                Swapped.class,
                                Wider.class,
                                Longer.class,
                                MayLack.class,
                                OfPairs.class,
                                OfWider.class,
                                OfTwo.class,
                                OfReversed.class)
                        .map(VersionTest::versionOf))
                .doesNotHaveDuplicates();
    }

    @Test
    void twoMessagesCannotShareATag() {
        assertThatThrownBy(() -> versionOf(TagUsedTwice.class)).hasMessageEndingWith("have the tag a");
    }

    @Test
    void optionsAreReadOnlyFromTheSameVersion() throws IOException {
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        Handshake.request(sent, "stalls=5ms");
        byte[] request = sent.toByteArray();
        assertThat(Handshake.readRequest(new ByteArrayInputStream(request))).isEqualTo("stalls=5ms");

        request[3]++;
        assertThat(Handshake.readRequest(new ByteArrayInputStream(request))).isNull();
    }

    /** Its command reads a tag, a flag, a length and the text to print. */
    @Test
    void theFirstReleaseUnderstandsTheRefusal() throws IOException {
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        new StreamReplies(sent).otherRelease();

        DataInputStream in = new DataInputStream(new ByteArrayInputStream(sent.toByteArray()));
        assertThat(in.readByte()).isEqualTo((byte) 'X');
        assertThat(in.readBoolean()).isFalse();
        assertThat(new String(in.readNBytes(in.readInt()), UTF_8))
                .isEqualTo("its agent is of another release. Use the jar that it has loaded, or restart it.");
        assertThat(in.read()).isNegative();
    }
}
