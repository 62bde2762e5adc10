package dev.bpfjfr.agent.jvm.threads;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.io.IOException;

/** How JSON fields refer to a thread. */
public final class ThreadJson {
    private ThreadJson() {}

    public static void writeMembers(JsonWriter json, Thread thread) throws IOException {
        json.name(RequestEvents.THREAD_ID).value(thread.getId());
        json.name(RequestEvents.THREAD_NAME).value(thread.getName());
        if (TimedThreads.isVirtual(thread)) {
            json.name(RequestEvents.THREAD_IS_VIRTUAL).value(true);
        }
    }
}
