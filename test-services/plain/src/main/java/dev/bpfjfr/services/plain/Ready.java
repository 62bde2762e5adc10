package dev.bpfjfr.services.plain;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Tells the test where to connect. */
final class Ready {
    private Ready() {}

    /** The process then ends with its standard input, so that it cannot outlive a test that is killed. */
    static void announce(String ports) {
        System.out.println(ports + "\nready");
        new Thread(Ready::exitAtEndOfInput, "standard-input").start();
    }

    private static void exitAtEndOfInput() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        System.exit(0);
    }
}
