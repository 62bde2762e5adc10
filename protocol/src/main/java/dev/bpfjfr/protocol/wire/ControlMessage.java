package dev.bpfjfr.protocol.wire;

import dev.bpfjfr.protocol.WireTag;
import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.stacks.StackLayout;

/** The calls of {@link Control}, as they travel from the JVM to the collector. */
sealed interface ControlMessage {
    WireFormat<ControlMessage> FORMAT = new WireFormat<>(ControlMessage.class, 0, 0);

    void deliver(Control control);

    @WireTag('s')
    record Snapshot(boolean newRecording) implements ControlMessage {
        @Override
        public void deliver(Control control) {
            control.snapshot(newRecording);
        }
    }

    @WireTag('f')
    record Flush(long request, boolean chunkEnding) implements ControlMessage {
        @Override
        public void deliver(Control control) {
            control.flush(request, chunkEnding);
        }
    }

    @WireTag('e')
    record Enable(int type, boolean enabled, long threshold, boolean thresholdIsSet) implements ControlMessage {
        @Override
        public void deliver(Control control) {
            control.enable(type, enabled, threshold, thresholdIsSet);
        }
    }

    @WireTag('c')
    record CopyStacks(StackLayout layout) implements ControlMessage {
        @Override
        public void deliver(Control control) {
            control.copyStacks(layout);
        }
    }
}
