package dev.bpfjfr.bench.workloads;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/** Turns the agent in this JVM off and on again, while JFR's own events go on. Both of its sides start out on. */
final class AgentSwitch {
    private List<String> types = List.of();
    private @Nullable Recording ofTypes;
    private Object @Nullable [] removedActions;

    /**
     * The agent detaches the BPF programs that no recording wants. Its types move to a recording of their own, because it
     * notices the start and end of a recording at once. The types that the hooks feed stay as they are.
     */
    void setKernelSide(boolean on) {
        if (types.isEmpty()) {
            FlightRecorder recorder = FlightRecorder.getFlightRecorder();
            types = recorder.getEventTypes().stream()
                    .filter(type -> type.isEnabled() && type.getName().matches("kernel\\.(?!Request|Virtual).*"))
                    .map(EventType::getName)
                    .toList();
            types.forEach(recorder.getRecordings().get(0)::disable);
        }
        if (on && ofTypes == null) {
            ofTypes = new Recording();
            types.forEach(ofTypes::enable);
            ofTypes.start();
        } else if (!on && ofTypes != null) {
            ofTypes.close();
            ofTypes = null;
        }
    }

    /**
     * Empties the table through which hooked methods call the agent. Taking the hooks out instead would make the JIT
     * compile the server again for each turn. No request may be in flight.
     */
    void setHooks(boolean on) throws ReflectiveOperationException {
        Field actions = Class.forName("java.lang.BpfjfrHooks").getDeclaredField("actions");
        actions.setAccessible(true);
        if (on && removedActions != null) {
            actions.set(null, removedActions);
            removedActions = null;
        } else if (!on && removedActions == null) {
            removedActions = (Object[]) actions.get(null);
            Object[] none = removedActions.clone();
            Arrays.fill(none, null);
            actions.set(null, none);
        }
    }
}
