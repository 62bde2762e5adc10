package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Page;
import dev.bpfjfr.it.support.Stored;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** The page, as a reader in another time zone uses it in headless Chromium. */
class HtmlReportIT {
    private static final String FRAMES = "#flames .frame";
    private static final String TICKS = "#timeline .tick";

    @TempDir
    static Path directory;

    private static Page page;
    private static Path madeUp;

    @BeforeAll
    static void start() throws Exception {
        madeUp = Page.write(directory, Stored.madeUp(directory));
        page = new Page();
    }

    @AfterEach
    void nothingFailedOrWasRefused() {
        assertThat(page.log()).isEmpty();
    }

    @AfterAll
    static void stop() {
        page.close();
    }

    private static void open(String stored) throws Exception {
        page.open(Page.write(directory, Stored.recording(stored)));
    }

    private static void clickLane(String name, double share) {
        int lane = page.texts("#timeline .lane span:first-child").indexOf(name);
        page.pointAt("#timeline canvas", share, 19 * lane + 9).click().perform();
    }

    @Tag("smoke")
    @Test
    void itHasVerdictsLanesFlamesAndPrograms() throws Exception {
        page.open(Page.write(directory, Stored.joined(directory.resolve("shop.jfr"), "throttled", "costly")));

        assertThat(page.texts("#verdicts article.WARNING h3")).anyMatch(heading -> heading.contains("CPU Throttling"));
        assertThat(page.texts("#timeline .lane span")).contains("worker");
        assertThat(page.texts(FRAMES + ".cause")).contains("CPU quota");
        assertThat(page.texts(FRAMES + ".java")).anyMatch(frame -> frame.matches("Stage\\.repeatFor:\\d+"));
        assertThat(page.texts(FRAMES + ".kernel")).contains("asm_sysvec_apic_timer_interrupt");
        assertThat(page.dom())
                .containsPattern("<td[^>]*>costly[^<]*</td><td[^>]*>tracepoint</td><td class=\"number\">\\d+\\.\\d%<");
        assertThat(page.script("""
                const canvas = document.querySelector("#timeline canvas");
                const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
                return pixels.includes(0xffd68ac5);
                """)).as("the colour of throttling is painted").isEqualTo(true);
    }

    @Test
    void aStallOpensWithItsWholeStackOrWithWhyItHasNone() {
        page.open(madeUp);

        clickLane("late", 0.9);
        assertThat(page.text("#details dl")).contains("late", "socket", "kernel.Blocked");
        page.find("#details .copy").click();
        assertThat(page.clipboard().lines())
                .containsExactly(
                        "sk_wait_data [kernel]",
                        "sock_read_iter [kernel]",
                        "acme.OrderDao.lines:88",
                        "java.lang.Thread.run:840");

        page.press(Keys.ESCAPE);
        assertThat(page.text("#details")).isEmpty();
        page.find("#verdicts article", "CPU Starvation")
                .findElement(By.tagName("button"))
                .click();
        assertThat(page.text("#details"))
                .contains("queued for a CPU", "It has no Java stack.")
                .doesNotContain("Copy");
    }

    /** Its thread is the least stalled of 123, and the stall began before the recording. */
    @Test
    void theStallThatAVerdictNamesIsShownWholeAndAtTheVerdictsTime() {
        page.open(madeUp);
        WebElement card = page.find("#verdicts article", "Slow Disk");
        Matcher named =
                Pattern.compile("syncer was .* for (4\\.\\d s) at (\\S+),").matcher(card.getText());
        assertThat(named.find()).as(card.getText()).isTrue();

        card.findElement(By.tagName("button")).click();

        assertThat(page.texts("#timeline .lane span")).contains("syncer");
        assertThat(page.text("#details h3")).isEqualTo(named.group(1) + " blocked in fsync on /srv/journal");
        assertThat(page.text("#details dl")).contains(named.group(2) + ", before the start");
    }

    @Test
    void allTimesAreInOneNamedZoneWhateverTheBrowsersIs() throws Exception {
        open("throttled");
        ZonedDateTime start = Instant.parse(new Commands(directory)
                        .json("report", Stored.recording("throttled"))
                        .get("startTime")
                        .getAsString())
                .atZone(ZoneId.of("Asia/Kolkata"));

        assertThat(page.script("return Intl.DateTimeFormat().resolvedOptions().timeZone"))
                .isEqualTo(Page.BROWSER_ZONE);
        assertThat(page.text("#clock"))
                .contains(
                        DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS").format(start),
                        "Asia/Kolkata (UTC+05:30)");
        assertThat(page.texts(TICKS))
                .isNotEmpty()
                .allSatisfy(tick -> assertThat(LocalTime.parse(tick))
                        .isBetween(start.toLocalTime(), start.toLocalTime().plusMinutes(1)));
        assertThat(page.dom()).doesNotContain("\u00b5s");
    }

    @Test
    void anEndpointOrATimeFiltersTheFlameGraphInWhichFilesAndPeersAreFrames() {
        page.open(madeUp);
        page.find("#flames .frame.cause", "socket").click();
        assertThat(page.texts(FRAMES + ".label"))
                .contains("db:5432")
                .anyMatch(label -> label.startsWith("peer</script>"));

        page.find("#endpoints button", "GET /late").click();
        assertThat(page.texts(FRAMES))
                .containsSubsequence("all", "socket", "db:5432", "OrderDao.lines:88", "sk_wait_data")
                .noneMatch(frame -> frame.matches("peer.*|run queue"));

        page.press(Keys.ESCAPE);
        assertThat(page.texts(FRAMES)).contains("run queue");
        page.pointAt("#latency .overlay", 0.92, 120)
                .clickAndHold()
                .moveByOffset(50, 0)
                .release()
                .perform();
        assertThat(page.texts(FRAMES)).contains("db:5432").doesNotContain("/srv/journal", "run queue");
        assertThat(page.text("#filters")).startsWith("Showing ");
    }

    @Test
    void theFlameGraphCanBeSearchedAndShowsProbes() {
        page.open(madeUp).find("#endpoints button", "GET /late").click();

        page.find("#flames [type=search]").sendKeys("orderdao");
        assertThat(page.texts(FRAMES + ".match")).containsExactly("OrderDao.lines:88");
        assertThat(page.text("#flames output")).isEqualTo("100.0% matches");

        page.find("#flames option", "hardware:cache-misses").click();
        assertThat(page.texts(FRAMES)).containsExactly("all", "Main.main:1", "Cache.miss:7");
        assertThat(page.text("#flames .note")).startsWith("1 sample ");
    }

    @Test
    void realProbesAndSamplesHaveAFlameGraphEach() throws Exception {
        open("probes");

        assertThat(page.texts("#flames option"))
                .contains(
                        "Waits",
                        "CPU samples",
                        "syscall:lseek",
                        "profile:hz:49",
                        "bpf.tracepoint.syscalls.sys_enter_lseek");
        page.find("#flames option", "syscall:lseek").click();
        page.find("#flames [type=search]").sendKeys("Marks.mark");
        assertThat(page.texts(FRAMES + ".match")).isNotEmpty();
    }

    @Test
    void aDotOpensItsRequestAndADragFromItChoosesATime() {
        page.open(madeUp);
        for (int dot = 1; dot <= 2; dot++) {
            page.pointAt("#latency circle:nth-child(" + dot + ")", 0.5, 3)
                    .click()
                    .perform();
            assertThat(page.text("#request h3"))
                    .startsWith(page.texts("#requests .list span:last-child").get(dot - 1));
        }
        page.pointAt("#latency circle:nth-child(1)", 0.5, 3)
                .clickAndHold()
                .moveByOffset(-80, 0)
                .release()
                .perform();
        assertThat(page.text("#filters")).startsWith("Showing ");
    }

    @Test
    void theZoomOutlivesAResizeAndTheChartsTakeKeys() {
        page.open(madeUp);
        List<String> whole = page.texts(TICKS);
        page.script("document.querySelector('#quiet summary').focus()");
        page.press(Keys.TAB, "+", "+");
        String range = page.text("#filters span");
        List<String> zoomed = page.texts(TICKS);
        assertThat(zoomed).isNotEqualTo(whole);

        page.resize(1300);
        assertThat(page.text("#filters span")).isEqualTo(range).startsWith("Showing ");
        assertThat(page.texts(TICKS)).containsAnyElementsOf(zoomed);
        page.resize(1400);
        assertThat(page.texts(TICKS)).isEqualTo(zoomed);

        page.press(Keys.ARROW_DOWN);
        assertThat(page.text("#details dl")).contains("Thread");
        page.press(Keys.ESCAPE, Keys.ESCAPE);
        assertThat(page.texts(TICKS)).isEqualTo(whole);

        page.press(Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ENTER);
        assertThat(page.texts(FRAMES + ".cause")).containsExactly("socket");
    }

    @Test
    void withManyLanesTheAxisStaysAndLongNamesKeepWhatDiffers() {
        page.open(madeUp).pointAt("#timeline canvas", 0.5, 19 * 48).perform();

        assertThat(page.texts("#timeline .lane span:first-child"))
                .hasSizeGreaterThan(50)
                .doesNotHaveDuplicates();
        assertThat(page.script("return document.querySelector('#timeline canvas').getBoundingClientRect().top < 0"))
                .isEqualTo(true);
        assertThat(page.script("return document.querySelector('#timeline svg').getBoundingClientRect().top"))
                .isEqualTo(0L);
    }

    @Test
    void inANarrowWindowTablesScrollAndWordsStayWhole() throws Exception {
        open("costly");
        page.resize(700);

        assertThat(page.script("""
                const table = document.querySelector("#programs .scroll");
                const widest = Math.max(...[...table.querySelectorAll("td:not(.text)")].map(cell => {
                    const text = document.createRange();
                    text.selectNodeContents(cell);
                    return text.getClientRects().length;
                }));
                return [table.scrollWidth > table.clientWidth, widest, document.documentElement.scrollWidth <= innerWidth];
                """)).isEqualTo(List.of(true, 1L, true));
    }

    @Test
    void aHealthyRecordingSaysSoAndPausesHaveALane() throws Exception {
        open("healthy");
        assertThat(page.text("#headline")).startsWith("Nothing is wrong");
        assertThat(page.text("#quiet summary")).startsWith("No warning and no notice");

        open("gc-pause");
        assertThat(page.texts("#timeline .lane span")).startsWith("Pauses of the JVM");
        assertThat(page.texts("#timeline .legend span")).contains("pause");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -XX:StartFlightRecording:filename=none.jfr         | The recording was made without the bpfjfr agent.
            -javaagent:JAR=stalls=off,wait=on,file=none.jfr | The feature stalls was off.
            """)
    void stallsThatWereNotRecordedAreNotCalledAbsent(String flag, String reason) throws Exception {
        new Jvm(Jdk.V17, directory)
                .flags(flag.replace("JAR", Built.JAR.toString()))
                .run("gc")
                .quietOutput();
        page.open(Page.write(directory, directory.resolve("none.jfr")));

        assertThat(page.text("#timeline .note")).startsWith("Stalls were not recorded. " + reason);
        assertThat(page.text("#headline")).doesNotContain("Nothing is wrong");
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "dark"})
    void allTextHasTheContrastThatWcagAsksFor(String scheme) {
        page.preferColors(scheme);
        page.open(madeUp).find("#endpoints button", "GET /late").click();

        assertThat(page.script("""
                const luminance = color => color.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
                    .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
                    .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
                const behind = element => getComputedStyle(element).backgroundColor === "rgba(0, 0, 0, 0)"
                    ? behind(element.parentElement) : getComputedStyle(element).backgroundColor;
                return [...document.querySelectorAll("body :not(script, noscript, option)")]
                    .filter(element => [...element.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim()))
                    .filter(element => Math.abs(Math.log(luminance(getComputedStyle(element).color) / luminance(behind(element)))) < Math.log(4.5))
                    .map(element => element.outerHTML);
                """)).isEqualTo(List.of());
    }

    @Test
    void namesStayText() {
        page.open(madeUp).find("#endpoints button", "GET /route").click();
        page.find("#request .tree button", "peer").click();

        String markup = "&lt;/script&gt;&lt;img src=x";
        assertThat(page.dom())
                .contains("<title>bpfjfr: made-up.jfr</title>", "{{data}}")
                .doesNotContain("<img src=x onerror=\"", "\033");
        assertThat(List.of("GET /route", "peer", "acme.Frame", "thread", "trace", "program", "cache-misses"))
                .allMatch(name -> page.dom().contains(name + markup));
        assertThat(page.texts("img")).isEmpty();
    }

    @Test
    void theRecordingIsNeverOverwritten() throws Exception {
        long size = Files.size(directory.resolve("made-up.jfr"));
        Child.Result result = new Commands(directory).run("report", "made-up.jfr", "--html", "./made-up.jfr");

        assertThat(result.err()).contains("it is the recording");
        assertThat(result.status()).isEqualTo(1);
        assertThat(directory.resolve("made-up.jfr")).hasSize(size);
    }
}
