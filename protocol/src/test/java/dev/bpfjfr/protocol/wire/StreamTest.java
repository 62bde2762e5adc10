package dev.bpfjfr.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.layout.Unit;
import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.ForwardingEmitter;
import dev.bpfjfr.protocol.messages.Replies;
import dev.bpfjfr.protocol.messages.StallRecord;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.stacks.StackLayout;
import dev.bpfjfr.protocol.threads.Slots;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

public class StreamTest {
    private static final List<Shape> SHAPES = List.of(
            new Shape.Int(5, true),
            new Shape.Bool(8),
            new Shape.Real(64),
            new Shape.Enumeration(Shape.S32, Map.of(-3L, "BELOW")),
            new Shape.Chars(16),
            new Shape.Array(new Shape.Struct(64, List.of(new Shape.Member("x", 3, new Shape.Int(32, false)))), 2),
            new Shape.Struct(0, List.of()),
            new Shape.Opaque(),
            new Shape.JavaStack(),
            new Shape.Located(new Shape.Chars(0), true),
            new Shape.Constant("c"),
            new Shape.Text());

    /** An implementation that only notes its calls. */
    private static <T> T noting(Class<T> type, List<List<Object>> calls) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    calls.add(Arrays.asList(method.getName(), arguments == null ? null : Arrays.asList(arguments)));
                    return null;
                }));
    }

    private static void converse(Emitter emitter) {
        for (int i = 0; i < SHAPES.size(); i++) {
            emitter.declare(
                    i,
                    Layout.of("bpf.t" + i, "Läbel", "Text", "A", "B")
                            .add(new Field("f", "F", "", 0, SHAPES.get(i), Unit.BYTES))
                            .build(i % 2 == 0));
        }
        emitter.record(0, -1, 2, new OsThread(3, 4, "näme"), ByteBuffer.wrap(new byte[] {5, 6}), 0, 2);
        emitter.record(1, 7, 0, null, ByteBuffer.allocate(0), 0, 0);
        emitter.feature(new FeatureStatus("f", true, false, null));
        emitter.stall(
                2, new StallRecord(1, 2, new OsThread(3, 4, null), true, 8, 5, 6, ByteBuffer.wrap(new byte[] {7})));
        emitter.waitTable(11, new WaitLayout(Map.of("wait_entry", 512), Map.of(0, "read")));
        emitter.threadSlots(10, Slots.LAYOUT);
        emitter.threadSlotsWithdrawn();
        emitter.alert(9, true);
        ByteBuffer bytes = ByteBuffer.wrap(new byte[] {1, 2, 3});
        emitter.stack(new StackCopy(
                1,
                2,
                3,
                new StackCopy.Registers(4, 5, 6, 7, 8),
                new StackCopy.Anchor(9, 10, 11),
                12,
                bytes,
                true,
                List.of(new StackCopy.Chunk(bytes, 2)),
                new StackCopy.VirtualThread(13, bytes, false)));
        emitter.stack(new StackCopy(
                1, 2, 3, new StackCopy.Registers(4, 5, 6, 7, 8), null, 12, bytes, false, List.of(), null));
        emitter.ready();
        emitter.flushed(8);
        emitter.idle();
        emitter.stopped();
    }

    public static byte[] conversation() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        converse(new StreamEmitter(bytes));
        return bytes.toByteArray();
    }

    @Test
    void everyCallAndShapeCrossesUnchanged() throws IOException {
        List<List<Object>> direct = new ArrayList<>();
        List<List<Object>> streamed = new ArrayList<>();
        converse(noting(Emitter.class, direct));

        StreamEmitter.replay(new ByteArrayInputStream(conversation()), noting(Emitter.class, streamed));

        assertThat(streamed).isEqualTo(direct);
        assertThat(streamed.stream().map(call -> call.get(0)))
                .hasSameElementsAs(Stream.of(Emitter.class.getMethods())
                        .map(Method::getName)
                        .toList());
        assertThat(SHAPES.stream().<Class<?>>map(Shape::getClass))
                .containsExactlyInAnyOrder(Shape.class.getPermittedSubclasses());
    }

    @Test
    void aMessageThatFindsTheHeapFullIsTriedAgain() throws IOException {
        List<List<Object>> direct = new ArrayList<>();
        List<List<Object>> streamed = new ArrayList<>();
        converse(noting(Emitter.class, direct));
        StreamEmitter.replay(
                new ByteArrayInputStream(conversation()), new ForwardingEmitter(noting(Emitter.class, streamed)) {
                    private boolean failed;

                    @Override
                    public void feature(FeatureStatus status) {
                        if (!failed) {
                            failed = true;
                            throw new OutOfMemoryError();
                        }
                        super.feature(status);
                    }
                });

        assertThat(streamed).isEqualTo(direct);
    }

    @Test
    void requestsCrossUnchanged() throws IOException {
        Consumer<Control> ask = control -> {
            control.snapshot(true);
            control.flush(9, true);
            control.enable(3, false, 20, true);
            control.copyStacks(new StackLayout(Map.of(StackLayout.Member.TAIL, -4L), true));
        };
        List<List<Object>> direct = new ArrayList<>();
        List<List<Object>> streamed = new ArrayList<>();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ask.accept(noting(Control.class, direct));
        ask.accept(new StreamControl(bytes));

        StreamControl.replay(new ByteArrayInputStream(bytes.toByteArray()), noting(Control.class, streamed));

        assertThat(streamed).isEqualTo(direct);
    }

    @Test
    void repliesCrossUnchanged() throws IOException {
        List<List<Object>> direct = new ArrayList<>();
        List<List<Object>> streamed = new ArrayList<>();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (Replies replies : List.of(noting(Replies.class, direct), new StreamReplies(bytes))) {
            replies.otherRelease();
            replies.refused("a. b", "c");
            replies.accepted(true);
            replies.warned("wärning", false);
            replies.recording(ByteBuffer.allocate(Replies.MAX_BLOCK));
            replies.ready();
            replies.finished();
        }

        StreamReplies.replay(new ByteArrayInputStream(bytes.toByteArray()), noting(Replies.class, streamed));

        assertThat(streamed).isEqualTo(direct).hasSize(Replies.class.getMethods().length);
    }

    @Test
    void aJvmCannotMakeTheCommandAllocateMoreThanABlock() {
        byte[] claim = ByteBuffer.allocate(5)
                .put((byte) 'B')
                .putInt(Replies.MAX_BLOCK + 1)
                .array();

        assertThatThrownBy(() ->
                        StreamReplies.replay(new ByteArrayInputStream(claim), noting(Replies.class, new ArrayList<>())))
                .hasMessage("A message claims 65537 bytes");
    }

    @Test
    void aJvmCannotMakeTheCommandReadAnEndlessMap() {
        byte[] claim =
                ByteBuffer.allocate(5).put((byte) 'c').putInt(Integer.MAX_VALUE).array();

        assertThatThrownBy(() ->
                        StreamControl.replay(new ByteArrayInputStream(claim), noting(Control.class, new ArrayList<>())))
                .hasMessage("A message claims 2147483647 elements");
    }

    @Property(seed = "20261225")
    void aDamagedStreamEndsTheEmitterCleanly(@ForAll Random random) {
        byte[] bytes = conversation();
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        List<List<Object>> calls = new ArrayList<>();

        try {
            StreamEmitter.replay(
                    new ByteArrayInputStream(bytes, 0, random.nextInt(bytes.length)), noting(Emitter.class, calls));
        } catch (IOException e) {
            // The only exception that may come out.
        }

        assertThat(calls.get(calls.size() - 1).get(0)).isEqualTo("stopped");
    }
}
