package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import dev.bpfjfr.it.servers.Service;
import dev.bpfjfr.it.servers.ShopRun;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Folded;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.OnDisk;
import dev.bpfjfr.it.support.Page;
import dev.bpfjfr.it.support.Stored;
import dev.bpfjfr.it.support.Trace;
import dev.bpfjfr.it.support.Verdicts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.Attribute;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.item.ItemToolkit;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** From one recording of the Spring Boot service, whose slowest endpoint waits for a lock, to the answer by each way. */
class SpringReportIT {
    private static final String SLOWEST = "GET /synchronized";

    @TempDir(factory = OnDisk.class)
    static Path directory;

    private static Path recording;

    @BeforeAll
    static void record() throws Exception {
        try (Service backends = ShopRun.startBackends(directory);
                Service shop = ShopRun.startShop(new Jvm(Jdk.V17, directory), Jdk.V17, backends)) {
            shop.awaitHooks();
            shop.load(4, Collections.nCopies(100, "/crowd?millis=11"));
            // The last of them waits for eleven turns of 200 ms, which is far more than the first request took to load
            // its classes.
            shop.load(12, List.of("/synchronized"));
            recording = shop.awaitCounted(SLOWEST, 12).file();
            shop.stop();
        }
    }

    @Test
    void threeClicksLeadFromTheSlowestEndpointToTheHoldersSyncAndItsLine() throws Exception {
        try (Page page = new Page().open(Page.write(directory, recording))) {
            page.find("#endpoints tbody tr:first-child button").click();
            page.find("#request .tree button:nth-child(n+2)", "sync", "/synchronized.journal")
                    .click();
            page.find("#details .copy").click();

            assertThat(page.text("#request h3")).startsWith(SLOWEST);
            assertThat(page.texts("#request .tree .text").get(0)).startsWith("waiting for a lock on Journal, held by ");
            assertThat(page.text("#details h3"))
                    .containsPattern("(blocked in fsync on|in \\d+ syncs of) \\S+/synchronized.journal");
            assertThat(page.clipboard())
                    .containsPattern(
                            "FileDescriptor\\.sync\\S*\n(.*\n)?dev\\.bpfjfr\\.services\\.spring\\.Journal\\.flush:"
                                    + lineOfSync() + "\n");
            assertThat(page.texts("#request .lane"))
                    .as("its own thread and the holders")
                    .hasSizeGreaterThan(2);
        }
    }

    private static int lineOfSync() throws Exception {
        return 1
                + Files.readAllLines(Built.ROOT.resolve(
                                "test-services/spring/src/main/java/dev/bpfjfr/services/spring/Journal.java"))
                        .stream()
                        .map(String::strip)
                        .toList()
                        .indexOf("file.getFD().sync();");
    }

    @Test
    void theReportStartsFromTheRequests() throws Exception {
        String screen = new Commands(directory).run("report", recording).quietOutput();
        String[] paragraphs = screen.split("\n\n");

        assertThat(screen.lines()).hasSizeLessThanOrEqualTo(40).allMatch(line -> line.length() <= 110);
        // The slower the disk, the more of the lock's time is its holders' syncs, on top of each request's own.
        Matcher headline = Pattern.compile(
                        "The main problem is (Contended Locks and Pools|Slow Disk or Sync), with \\d+% of the request time: "
                                + SLOWEST + " lost the most, .*")
                .matcher(paragraphs[0].replace('\n', ' '));
        assertThat(headline.matches()).as(screen).isTrue();
        assertThat(Verdicts.of(directory, recording).all().stream()
                        .filter(verdict -> !verdict.get("requestNanos").isJsonNull())
                        .max(Comparator.comparingLong(
                                verdict -> verdict.get("requestNanos").getAsLong()))
                        .orElseThrow()
                        .get("name")
                        .getAsString())
                .isEqualTo(headline.group(1));
        assertThat(paragraphs[1])
                .matches("(?s)ENDPOINT +COUNT +P50 +P99 .*?\n" + SLOWEST
                        + " +12 +\\S+ m?s +\\S+ s +\\d+% waiting for a lock on Journal.*GET /crowd +400 .*");
        assertThat(paragraphs[2]).startsWith("WARNING  " + headline.group(1) + ".");
        assertThat(screen).contains("WARNING  Contended Locks and Pools.");
    }

    @Test
    void jmcsRowOfARequestSaysItsMainCause() throws Exception {
        IItemCollection requests =
                JfrLoaderToolkit.loadEvents(recording.toFile()).apply(ItemFilters.type("kernel.Request"));
        IItem slowest = requests.getAggregate(Aggregators.itemWithMax(JfrAttributes.DURATION));

        assertThat(Attribute.attr("mainCause", "cause", UnitLookup.PLAIN_TEXT)
                        .getAccessor(ItemToolkit.getItemType(slowest))
                        .getMember(slowest))
                .startsWith("waiting for a lock on Journal");
    }

    @Test
    void theTraceHasArrowsFromTheHoldersAndTheFoldedStacksHaveTheSync() throws Exception {
        Trace trace = Trace.export(directory, recording);

        assertThat(trace.named("b", SLOWEST)).hasSize(12);
        assertThat(trace.arrows())
                .filteredOn(
                        arrow -> arrow.from().contains("-exec-") && arrow.to().contains("-exec-"))
                .hasSizeGreaterThanOrEqualTo(11);
        assertThat(Folded.export(directory, recording).keySet())
                .anyMatch(stack -> stack.matches("file;[^;]*/synchronized.journal;.*Journal.flush:\\d+;.*"))
                .anyMatch(stack -> stack.matches("lock;[^;]*Journal;.*LockController.withMonitor:\\d+"));
    }

    /** Half the heap that is promised, so that whatever grew with the file would show. */
    @Test
    void everyCommandReadsAFullRecordingInASmallHeap() throws Exception {
        byte[] once = Files.readAllBytes(recording);
        int times = (250 << 20) / once.length + 1;
        Path full = Stored.repeated(directory.resolve("full.jfr"), once, times, TimeUnit.MINUTES.toNanos(10));
        Commands commands = new Commands(directory, "-Xmx128m");

        Child.Result report = commands.run("report", full, "--json", "--html", "full.html");
        assertThat(report.status()).as(report.err()).isZero();
        assertThat(Commands.objects(JsonParser.parseString(report.out()).getAsJsonObject(), "requests"))
                .anyMatch(named -> named.get("name").getAsString().equals(SLOWEST)
                        && named.get("count").getAsInt() == 12 * times);
        assertThat(Files.size(directory.resolve("full.html"))).isLessThan(5_000_000);
        for (String command : List.of(
                "explain --group-by name",
                "programs",
                "export --format collapsed --output /dev/null",
                "export --format perfetto --output /dev/null")) {
            Child.Result result = commands.run(Stream.concat(Stream.of(command.split(" ")), Stream.of(full))
                    .toArray());
            assertThat(result.status()).as(command + ": " + result.err()).isZero();
        }
        Files.delete(full);
    }
}
