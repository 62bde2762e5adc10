package dev.bpfjfr.agent.console;

/** The agent's messages. Standard output is the application's. */
public final class Console {
    private Console() {}

    public static void warn(String message) {
        System.err.println("bpfjfr: " + message);
    }
}
