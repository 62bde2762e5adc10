package dev.bpfjfr.it;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.servers.PlainServer;
import dev.bpfjfr.it.servers.Requests;
import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import jdk.jfr.consumer.EventStream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The option {@code trigger=}. A JVM writes one file a minute, so whatever sets it off by mistake takes the place of the
 * file that a test expects.
 */
class TriggerIT {
    private static final String ONLY_REQUESTS = "wait=on,programs=off,stalls=off,";

    @TempDir
    Path directory;

    /** A server whose messages are on standard output, where they can be awaited. */
    private static final class Server implements AutoCloseable {
        final Child process;
        private final int port;

        Server(Jvm jvm, PlainServer kind) throws Exception {
            process = jvm.flags("-XX:TieredStopAtLevel=1")
                    .under("sh", "-c", "exec \"$@\" 2>&1", "sh")
                    .launch(kind.program());
            port = process.awaitLine("ready").stream()
                    .filter(line -> line.startsWith("port="))
                    .mapToInt(line -> Integer.parseInt(line.substring("port=".length())))
                    .sum();
        }

        Socket send(String target) throws IOException {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.getOutputStream()
                    .write(("GET " + target + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
                            .getBytes(StandardCharsets.UTF_8));
            return socket;
        }

        void get(String target) throws IOException {
            try (Socket socket = send(target)) {
                assertThat(socket.getInputStream().readAllBytes()).asString().startsWith("HTTP/1.1 200");
            }
        }

        /** As it sees it, in its own mount namespace. */
        Path path(String relative) {
            return Path.of("/proc/" + process.pid() + "/cwd", relative);
        }

        /** Returns the agent's messages. */
        List<String> stop() throws Exception {
            Child.Result result = process.finish();
            assertThat(result.status()).as(result.out()).isZero();
            return result.out()
                    .lines()
                    .filter(line -> line.startsWith("bpfjfr:"))
                    .toList();
        }

        @Override
        public void close() {
            process.close();
        }
    }

    private Jvm unprivileged(Jdk jdk) {
        return new Jvm(jdk, directory).under("setpriv", "--bounding-set=-all");
    }

    private static List<Path> files(Path folder, String regex) {
        return Stream.of(requireNonNull(folder.toFile().list()))
                .filter(name -> name.matches(regex))
                .sorted()
                .map(folder::resolve)
                .toList();
    }

    private static List<Path> filesOf(Server server, Path folder) {
        long pid = server.process.pid();
        return files(folder, ".*(-" + pid + "-trigger-\\d{8}T\\d{6}Z|-trigger-\\d{8}T\\d{6}Z-" + pid + ")\\.jfr");
    }

    private static Path awaitFile(Server server, Path folder) throws Exception {
        Child.await(() -> !filesOf(server, folder).isEmpty());
        return filesOf(server, folder).get(0);
    }

    private static List<RecordedEvent> events(Path file, String type) throws IOException {
        return RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getEventType().getName().equals(type))
                .toList();
    }

    private static List<String> texts(Path file, String type, String field) throws IOException {
        return events(file, type).stream().map(event -> event.getString(field)).toList();
    }

    @Tag("smoke")
    @Test
    void aSlowRequestIsOnDiskWithItsWaitsAlthoughUnderTheThreshold() throws Exception {
        Jvm jvm = unprivileged(Jdk.V17).agent(ONLY_REQUESTS + "requests=1h,throttle=1/s,trigger=2s");
        Path file;
        try (Server server = new Server(jvm, PlainServer.JDK_17)) {
            server.get("/short?millis=50");
            server.get("/slow/4711?millis=2300");
            file = awaitFile(server, directory);

            assertThat(server.stop()).isEmpty();
            assertThat(file.getFileName().toString()).startsWith("bpfjfr-" + server.process.pid() + "-trigger-");
            assertThat(texts(directory.resolve("bpfjfr-" + server.process.pid() + ".jfr"), Requests.TYPE, "name"))
                    .containsExactly("GET /slow/{id}");
        }

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(texts(file, "kernel.RequestSummary", "name")).contains("GET /short", "GET /slow/{id}");
        assertThat(Explained.events(file, Requests.TYPE)).singleElement().satisfies(request -> {
            assertThat(request.field("name")).isEqualTo("GET /slow/{id}");
            // JFR's clock may be a few tenths of a percent off.
            assertThat(request.longest("sleep").nanos()).isGreaterThan(2_250_000_000L);
        });
    }

    @Test
    void aRequestThatHangsIsWrittenOnceFromTheUsersRecordingWithoutAHeapWalk() throws Exception {
        Jvm jvm = unprivileged(Jdk.V25)
                .flags("-XX:StartFlightRecording:filename=own.jfr,path-to-gc-roots=true,"
                        + "+jdk.ExecuteVMOperation#threshold=0ms")
                .agent(ONLY_REQUESTS + "record=off,file=app.jfr,trigger=100ms");
        Path file;
        try (Server server = new Server(jvm, PlainServer.JDK_25);
                Socket hanging = server.send("/hang/4711?millis=3600000")) {
            file = awaitFile(server, directory);

            assertThat(hanging.getInputStream().available()).isZero();
            assertThat(server.stop()).isEmpty();
        }

        assertThat(Explained.events(file, Requests.TYPE)).singleElement().satisfies(request -> {
            assertThat(request.field("name")).isEqualTo("GET /hang/{id} (in progress)");
            assertThat(request.nanos()).isGreaterThan(5_000_000_000L);
        });
        assertThat(texts(file, "jdk.ThreadDump", "result")).anyMatch(dump -> dump.contains("Endpoints.sleep"));
        Path own = directory.resolve("own.jfr");
        assertThat(events(own, Requests.TYPE)).hasSize(1);
        assertThat(texts(file, "jdk.ExecuteVMOperation", "operation")).doesNotContain("JFROldObject");
        assertThat(texts(own, "jdk.ExecuteVMOperation", "operation")).contains("JFROldObject");
        assertThat(directory.resolve("app.jfr")).doesNotExist();
    }

    @Test
    void aRequestThatSleepsOnIsNotSaidToRun() throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory).recording("strict=on,programs=off,trigger=2s");
        Path file;
        try (Server server = new Server(jvm, PlainServer.JDK_17)) {
            server.get("/first");
            try (Socket hanging = server.send("/hang?millis=3600000");
                    Socket waiting = server.send("/async/hang?millis=3600000")) {
                file = awaitFile(server, directory);

                assertThat(hanging.getInputStream().available()
                                + waiting.getInputStream().available())
                        .isZero();
            }
        }

        assertThat(Explained.events(file, Requests.TYPE))
                .filteredOn(request -> request.field("name").endsWith("/hang (in progress)"))
                .hasSize(2)
                .allSatisfy(request -> assertThat(request.below())
                        .noneMatch(part -> part.is("cpu", null) && part.nanos() > request.nanos() / 2));
    }

    @Test
    void aStallSetsItOffAndAWaitForWorkDoesNot() throws Exception {
        Jvm jvm = new Jvm(Jdk.V25, directory)
                .recording("strict=on,programs=off,requests=off,stalls=100ms,idle=on,trigger=1s");
        Path file;
        try (Server server = new Server(jvm, PlainServer.JDK_25)) {
            server.get("/sleep?millis=1100");
            server.get("/sleep?millis=1300");
            assertThat(filesOf(server, directory)).isEmpty();
            server.process.freezeFor(1100);
            file = awaitFile(server, directory);

            assertThat(server.stop()).isEmpty();
        }

        assertThat(events(file, "kernel.Stopped"))
                .anyMatch(stall -> stall.getDuration().toMillis() >= 1000);
        assertThat(events(file, "kernel.Blocked"))
                .anyMatch(wait -> wait.getBoolean("idle")
                        && !wait.getBoolean("inProgress")
                        && wait.getDuration().toMillis() >= 1000);
    }

    @Test
    void theNewestTenAreKeptBesideThoseOfAJvmThatStillRuns() throws Exception {
        String options = ONLY_REQUESTS + "file=app.jfr,trigger=100ms";
        try (Server first = new Server(unprivileged(Jdk.V17).agent(options), PlainServer.JDK_17)) {
            first.get("/first?millis=150");
            try (Server second = new Server(unprivileged(Jdk.V25).agent(options), PlainServer.JDK_25)) {
                Path ofFirst = awaitFile(first, directory);
                // Dated later, so that the first JVM's file is the oldest of all.
                List<Path> ofEnded = new ArrayList<>();
                for (int day = 10; day < 22; day++) {
                    ofEnded.add(Files.createFile(directory.resolve("app-trigger-209901" + day + "T000000Z-1.jfr")));
                }
                second.get("/second?millis=150");
                Path ofSecond = awaitFile(second, directory);
                assertThat(second.stop()).singleElement().asString().contains("Another JVM is recording");

                assertThat(files(directory, "app-trigger-.*"))
                        .hasSize(11)
                        .contains(ofFirst, ofSecond)
                        .containsAll(ofEnded.subList(3, 12));
                assertThat(texts(ofFirst, Requests.TYPE, "name")).containsExactly("GET /first");
                assertThat(texts(ofSecond, Requests.TYPE, "name")).containsExactly("GET /second");
            }
        }
    }

    /** {@code disk} is a small file system that only the JVM sees. */
    private Jvm withDisk(Jdk jdk, String setUp) throws IOException {
        Files.createDirectory(directory.resolve("disk"));
        return new Jvm(jdk, directory).mounting("mount -t tmpfs -o size=96m none disk\n" + setUp);
    }

    private void fill(Path disk) throws Exception {
        // The chunk's reserve is allocated first, or it could take the last of the space.
        Child.await(() -> disk.toFile().getUsableSpace() < 80 << 20);
        Child.run(directory, "fallocate", "-l", disk.toFile().getUsableSpace() - (4 << 20), disk.resolve("filler"))
                .quietOutput();
    }

    @Test
    void aFullDiskCostsOneMessageAndTheNextRequestIsWrittenOnceThereIsRoom() throws Exception {
        Jvm jvm = withDisk(Jdk.V17, "fallocate -l 96m disk/filler")
                .flags("-XX:FlightRecorderOptions:repository=chunks")
                .agent(ONLY_REQUESTS + "file=disk/app.jfr,trigger=100ms");
        try (Server server = new Server(jvm, PlainServer.JDK_17);
                EventStream live = EventStream.openRepository(
                        files(directory.resolve("chunks"), ".*").get(0))) {
            CountDownLatch failures = new CountDownLatch(2);
            live.setStartTime(Instant.EPOCH);
            live.onEvent("bpf.Feature", status -> {
                if (status.getString("feature").equals("trigger") && !status.getBoolean("active")) {
                    failures.countDown();
                }
            });
            live.startAsync();
            Child.await(() -> {
                server.get("/lost?millis=150");
                return failures.getCount() == 0;
            });
            assertThat(files(server.path("disk"), "app-trigger.*")).isEmpty();

            Files.delete(server.path("disk/filler"));
            server.get("/kept?millis=150");
            assertThat(texts(awaitFile(server, server.path("disk")), Requests.TYPE, "name"))
                    .contains("GET /lost");
            assertThat(server.stop())
                    .singleElement()
                    .asString()
                    .contains("Cannot write a file for trigger=", "is full", "Make room");
        }
    }

    @Test
    void whenTheRepositorysDiskHasRoomAgainTheAgentRecordsForTheTrigger() throws Exception {
        Jvm jvm = withDisk(Jdk.V25, "")
                .flags("-XX:FlightRecorderOptions:repository=disk")
                .recording(ONLY_REQUESTS + "trigger=100ms");
        try (Server server = new Server(jvm, PlainServer.JDK_25)) {
            Path disk = server.path("disk");
            fill(disk);
            Child.await(() -> Files.size(directory.resolve("recording.jfr")) > 0);
            server.get("/lost?millis=150");

            Files.delete(disk.resolve("filler"));
            Child.await(() -> {
                server.get("/kept?millis=150");
                return !filesOf(server, directory).isEmpty();
            });

            assertThat(texts(awaitFile(server, directory), Requests.TYPE, "name"))
                    .contains("GET /kept");

            fill(disk);
            Path repository = files(disk, "\\d.*").get(0);
            Child.await(() -> files(repository, ".*\\.jfr").isEmpty());
            assertThat(server.stop())
                    .as("one message for each time")
                    .hasSize(2)
                    .allSatisfy(message -> assertThat(message).contains("Cannot go on recording", "is full"));
        }
        assertThat(texts(directory.resolve("recording.jfr"), "kernel.RequestSummary", "name"))
                .doesNotContain("GET /kept");
    }

    @Test
    void withoutARecordingAndUnderAttachOneMessageGivesTheRemedy() throws Exception {
        Jvm jvm = unprivileged(Jdk.V17).agent(ONLY_REQUESTS + "record=off,trigger=100ms");
        try (Server server = new Server(jvm, PlainServer.JDK_17)) {
            server.get("/slow?millis=150");

            assertThat(Attach.refusal(directory, server.process.pid(), "strict=on,record=off,programs=off,trigger=1s"))
                    .contains("Cannot apply trigger=", "-javaagent:bpfjfr.jar=trigger=DURATION");
            assertThat(server.stop())
                    .singleElement()
                    .asString()
                    .contains("no recording to disk is running", "Use record=on");
        }
        assertThat(files(directory, ".*trigger.*")).isEmpty();
    }
}
