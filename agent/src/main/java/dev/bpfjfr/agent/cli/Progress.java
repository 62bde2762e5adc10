package dev.bpfjfr.agent.cli;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.analysis.text.Formats;
import java.nio.file.Path;

/** Tells on standard error how far a long file has been read: in place on a terminal, and in a few lines elsewhere. */
final class Progress implements AutoCloseable {
    private static final int PERCENT_PER_LINE = 20;

    private final boolean onTerminal = isTerminal();
    private final String name;
    private int shown = -1;

    Progress(Path file) {
        name = Formats.name(String.valueOf(file.getFileName()));
    }

    /** From JDK 22 to 24, there is a console even when output goes to a file. */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isTerminal() {
        int jdk = Runtime.version().feature();
        return (jdk < 22 || jdk > 24) && System.console() != null;
    }

    void show(double share) {
        int percent = (int) (100 * share);
        percent -= onTerminal ? 0 : percent % PERCENT_PER_LINE;
        // A small file is buffered at once, so on a slow machine its first report would be its last.
        if (percent > shown && (shown >= 0 || percent < 100)) {
            shown = percent;
            if (onTerminal) {
                System.err.print("\rbpfjfr: Reading " + name + ": " + percent + "%");
            } else {
                Console.warn("Reading " + name + ": " + percent + "%");
            }
        }
    }

    @Override
    public void close() {
        if (onTerminal && shown >= 0) {
            System.err.println();
        }
    }
}
