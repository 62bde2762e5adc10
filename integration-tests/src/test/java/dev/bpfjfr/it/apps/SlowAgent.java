package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CountDownLatch;

/** A Java agent that pauses: in {@code premain}, or on a thread with the name that it is given. */
public final class SlowAgent {
    private SlowAgent() {}

    public static void premain(String thread) {
        if (thread.equals("premain")) {
            pause();
        } else {
            new Thread(SlowAgent::pause, thread).start();
        }
    }

    /** Leaves standard input to the agent, and runs until the JVM is ended. */
    public static void main(String[] arguments) throws InterruptedException {
        System.out.println("running");
        new CountDownLatch(1).await();
    }

    private static void pause() {
        try {
            Script.pause();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
