package dev.bpfjfr.protocol.wire;

import dev.bpfjfr.protocol.WireTag;
import dev.bpfjfr.protocol.messages.Replies;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The calls of {@link Replies}, as they travel from the JVM to the {@code attach} command. */
sealed interface ReplyMessage {
    WireFormat<ReplyMessage> FORMAT = new WireFormat<>(ReplyMessage.class, 4096, Replies.MAX_BLOCK);

    void deliver(Replies replies) throws IOException;

    /** Every release must understand this one, so it keeps the bytes that the first release gave it. */
    @WireTag('X')
    record OtherRelease(boolean unused, String forTheFirstRelease) implements ReplyMessage {
        @Override
        public void deliver(Replies replies) throws IOException {
            replies.otherRelease();
        }
    }

    @WireTag('N')
    record Refused(String cause, String remedy) implements ReplyMessage {
        @Override
        public void deliver(Replies replies) throws IOException {
            replies.refused(cause, remedy);
        }
    }

    @WireTag('A')
    record Accepted(boolean records) implements ReplyMessage {
        @Override
        public void deliver(Replies replies) throws IOException {
            replies.accepted(records);
        }
    }

    @WireTag('R')
    record Ready() implements ReplyMessage {
        @Override
        public void deliver(Replies replies) throws IOException {
            replies.ready();
        }
    }

    @WireTag('W')
    record Warned(String message, boolean fatal) implements ReplyMessage {
        @Override
        public void deliver(Replies replies) throws IOException {
            replies.warned(message, fatal);
        }
    }

    @WireTag('B')
    record Block(ByteBuffer bytes) implements ReplyMessage {
        @Override
        public void deliver(Replies replies) throws IOException {
            replies.recording(bytes);
        }
    }

    @WireTag('F')
    record Finished() implements ReplyMessage {
        @Override
        public void deliver(Replies replies) throws IOException {
            replies.finished();
        }
    }
}
