package dev.bpfjfr.agent.jvm.recording;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TriggerFilesTest {
    private static final Instant START = Instant.parse("2026-03-02T11:13:50Z");
    private static final int SIZE = 300_000;

    @TempDir
    Path directory;

    private long free = Long.MAX_VALUE;

    private TriggerFiles jvm(String file, long pid) {
        return new TriggerFiles(directory, new TriggerNames(Path.of(file), pid), () -> free);
    }

    private static List<String> write(TriggerFiles files, int firstMinute, int count) throws IOException {
        List<String> names = new ArrayList<>();
        for (int minute = firstMinute; minute < firstMinute + count; minute++) {
            Path file = files.write(new ByteArrayInputStream(new byte[3]), 3, START.plusSeconds(60L * minute));
            names.add(String.valueOf(file.getFileName()));
        }
        return names;
    }

    private List<String> present() {
        return Stream.of(requireNonNull(directory.toFile().list()))
                .filter(name -> !name.endsWith(".lock"))
                .toList();
    }

    /** Runs the action when half has been read. */
    private static InputStream halfwayThrough(Runnable action) {
        return new ByteArrayInputStream(new byte[SIZE]) {
            @Override
            public synchronized int read(byte[] bytes, int offset, int length) {
                if (pos >= SIZE / 2 && pos < SIZE) {
                    action.run();
                }
                return super.read(bytes, offset, length);
            }
        };
    }

    @ParameterizedTest
    @CsvSource({
        "app.jfr, app-trigger-20260302T111350Z-7.jfr",
        "bpfjfr-%p.jfr, bpfjfr-7-trigger-20260302T111350Z.jfr",
        "a+(b, a+(b-trigger-20260302T111350Z-7.jfr"
    })
    void aFileIsDatedAndPrivate(String file, String expected) throws IOException {
        try (TriggerFiles files = jvm(file, 7)) {
            assertThat(write(files, 0, 1)).containsExactly(expected).isEqualTo(present());
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(directory.resolve(expected))))
                .isEqualTo("rw-------");
    }

    @ParameterizedTest
    @ValueSource(strings = {"app.jfr", "app-%p.jfr"})
    void theNewestTenAreKeptAcrossRestarts(String file) throws IOException {
        List<String> all = new ArrayList<>();
        try (TriggerFiles first = jvm(file, 99)) {
            all.addAll(write(first, 0, 12));
        }
        assertThat(present()).containsExactlyInAnyOrderElementsOf(all.subList(2, 12));
        try (TriggerFiles second = jvm(file, 100)) {
            all.addAll(write(second, 12, 3));
        }
        assertThat(present()).containsExactlyInAnyOrderElementsOf(all.subList(5, 15));
    }

    @Test
    void aRunningJvmKeepsItsFilesEvenWithTheSamePidAndSecond() throws IOException {
        try (TriggerFiles one = jvm("app.jfr", 1);
                TriggerFiles other = jvm("app.jfr", 1)) {
            List<String> ofOne = write(one, 0, 3);
            List<String> ofOther = write(other, 0, 12);

            assertThat(ofOther).doesNotContainAnyElementsOf(ofOne);
            assertThat(present()).hasSize(13).containsAll(ofOne).containsAll(ofOther.subList(2, 12));
        }
    }

    @Test
    void aDeletedLockFileIsMadeAgain() throws IOException {
        try (TriggerFiles one = jvm("app.jfr", 1);
                TriggerFiles other = jvm("app.jfr", 2)) {
            List<String> ofOne = write(one, 0, 1);
            Files.delete(directory.resolve(".app-trigger.lock"));
            write(one, 1, 1);
            write(other, 2, 11);

            assertThat(present()).hasSize(12).containsAll(ofOne);
        }
    }

    @Test
    void nothingElseIsDeletedButAKilledJvmsPart() throws IOException {
        List<String> others = new ArrayList<>(List.of(
                "app.jfr",
                "app.jfr.part",
                "app-7.jfr",
                "app-trigger-notes.jfr",
                "app-trigger-20200101T000000Z-7.jfr.keep",
                "app-trigger-20200101T000000Z-7-outage.jfr",
                "my-app-trigger-20200101T000000Z-7.jfr",
                "app-2-trigger-20200101T000000Z-7.jfr"));
        for (String name : others) {
            Files.createFile(directory.resolve(name));
        }
        others.add("app-trigger-20200101T000000Z-8.jfr");
        Files.createDirectory(directory.resolve("app-trigger-20200101T000000Z-8.jfr"));
        Files.createFile(directory.resolve("app-trigger-20200101T000000Z-9.jfr.part"));

        try (TriggerFiles files = jvm("app.jfr", 7)) {
            others.addAll(write(files, 0, 11).subList(1, 11));
        }
        assertThat(present()).containsExactlyInAnyOrderElementsOf(others);
    }

    @Test
    void theLatestStaysWhenTheClockWasSetBack() throws IOException {
        try (TriggerFiles files = jvm("app.jfr", 7)) {
            write(files, 100, 10);
            List<String> latest = write(files, 0, 1);

            assertThat(present()).hasSize(10).containsAll(latest);
        }
    }

    @Test
    void aFileThatWouldFillTheDiskIsLeftOutUntilThereIsRoom() throws IOException {
        try (TriggerFiles files = jvm("app.jfr", 7)) {
            free = DiskGuard.MIN_BYTES_TO_START + SIZE - 1;
            assertThatThrownBy(() -> files.write(halfwayThrough(() -> {}), SIZE, START))
                    .isInstanceOf(TriggerFiles.DiskFullException.class);
            free++;
            assertThatThrownBy(() -> files.write(halfwayThrough(() -> free = 0), SIZE, START))
                    .isInstanceOf(TriggerFiles.DiskFullException.class);
            assertThat(present()).isEmpty();

            free = DiskGuard.MIN_BYTES_TO_START + SIZE;
            assertThat(files.write(halfwayThrough(() -> {}), SIZE, START)).hasSize(SIZE);
        }
    }

    @Test
    void aShortStreamLeavesNoFile() {
        try (TriggerFiles files = jvm("app.jfr", 7)) {
            assertThatThrownBy(() -> files.write(halfwayThrough(() -> {}), SIZE + 1, START))
                    .hasMessageContaining("300000 of 300001 bytes");
        }
        assertThat(present()).isEmpty();
    }

    @Test
    void anExitDuringAWriteLeavesNoFile() {
        try (TriggerFiles files = jvm("app.jfr", 7)) {
            InputStream content = halfwayThrough(() -> {
                assertThat(present()).containsExactly("app-trigger-20260302T111350Z-7.jfr.part");
                files.abandon();
                assertThat(present()).isEmpty();
            });

            assertThatThrownBy(() -> files.write(content, SIZE, START)).isInstanceOf(IOException.class);
            assertThatThrownBy(() -> write(files, 1, 1)).hasMessageContaining("exiting");
        }
        assertThat(present()).isEmpty();
    }

    @Test
    void anInterruptDoesNotCostTheFile() throws IOException {
        try (TriggerFiles files = jvm("app.jfr", 7)) {
            assertThat(files.write(halfwayThrough(Thread.currentThread()::interrupt), SIZE, START))
                    .hasSize(SIZE);
        } finally {
            Thread.interrupted();
        }
    }
}
