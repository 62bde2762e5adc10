package dev.bpfjfr.it.apps;

import java.io.IOException;

/** Makes one error of the kind that the agent keeps out of the recording. It uses no lambda, which could make more. */
public final class Throws {
    public static final String MESSAGE = "the application's own";

    private Throws() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments.length > 0) {
            Script.pause();
        }
        work();
    }

    static void work() throws InterruptedException {
        Thread.sleep(200);
        System.out.println(new NoSuchMethodError(MESSAGE).getMessage());
    }
}
