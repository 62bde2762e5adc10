package dev.bpfjfr.samples;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Three threads append to journals and sync them, a wait that JFR alone does not show. */
public final class Demo {
    private static final List<String> JOURNALS = List.of("orders", "payments", "audit");
    private static final int ENTRIES = 20;
    private static final int ENTRY_BYTES = 64 << 10;

    private Demo() {}

    public static void main(String[] arguments) throws InterruptedException {
        List<Thread> writers = JOURNALS.stream()
                .map(name -> new Thread(() -> append(name), name))
                .toList();
        writers.forEach(Thread::start);
        for (Thread writer : writers) {
            writer.join();
        }
        System.out.println("Wrote and synced " + ENTRIES + " entries in each of " + JOURNALS + ".");
    }

    private static void append(String name) {
        try {
            Path journal = Files.createTempFile(name, ".journal");
            try (FileOutputStream out = new FileOutputStream(journal.toFile())) {
                for (int i = 0; i < ENTRIES; i++) {
                    out.write(new byte[ENTRY_BYTES]);
                    out.getFD().sync();
                }
            } finally {
                Files.delete(journal);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
