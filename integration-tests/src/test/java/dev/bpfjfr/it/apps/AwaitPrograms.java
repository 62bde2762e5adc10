package dev.bpfjfr.it.apps;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import jdk.jfr.consumer.RecordingStream;

/** Ends once each {@code ID:FIELD} has been in an event. With "pause", it pauses first. */
public final class AwaitPrograms {
    private AwaitPrograms() {}

    public static void main(String[] arguments) throws Exception {
        Set<String> missing = new HashSet<>(List.of(arguments));
        if (missing.remove("pause")) {
            Script.pause();
        }
        RecordingStream stream = new RecordingStream();
        stream.onEvent(event -> {
            for (String field : List.of("attachments", "holders", "pins")) {
                if (event.hasField(field) && event.getString(field) != null) {
                    missing.remove(event.getInt("programId") + ":" + field);
                }
            }
            if (missing.isEmpty()) {
                stream.close();
            }
        });
        stream.start();
    }
}
