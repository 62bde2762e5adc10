package dev.bpfjfr.it;

import static dev.bpfjfr.it.support.Page.WIDTH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Page;
import dev.bpfjfr.it.support.Stored;
import java.awt.image.BufferedImage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page, as headless Chromium draws it with no network. */
class HtmlReportIT {
    private static final int THROTTLE_COLOR = 0xffc58ad6;

    @TempDir
    static Path directory;

    private static String drawn;
    private static String log;

    @BeforeAll
    static void draw() throws Exception {
        Path recording = Stored.joined(directory.resolve("shop.jfr"), "hostile", "throttled", "costly");
        Page page = Page.draw(directory, recording);
        log = page.log();
        drawn = page.dom();
    }

    @Test
    void nothingFailsOrIsRefused() {
        // The browser's own pages log there too.
        assertThat(log.lines()).noneMatch(line -> line.contains("CONSOLE") && !line.contains("chrome://"));
    }

    @Tag("smoke")
    @Test
    void itHasVerdictsLanesFlamesAndPrograms() {
        assertThat(drawn)
                .containsPattern("<article class=\"WARNING\">.{0,100}CPU Throttling")
                .containsPattern("<text [^>]*>worker<title>")
                .containsPattern("class=\"frame cause\"[^>]*>CPU quota<")
                .containsPattern("class=\"frame java\"[^>]*>Stage\\.repeatFor:\\d+<")
                .containsPattern("class=\"frame kernel\"[^>]*>asm_sysvec_apic_timer_interrupt<")
                .containsPattern("<td[^>]*>costly[^<]*</td><td[^>]*>tracepoint</td><td class=\"number\">\\d+\\.\\d%<");
    }

    /** Outside the timeline, the colour occurs only in the legend at the left and in one row of the flame graph. */
    @Test
    void theTimelineIsPainted() throws Exception {
        BufferedImage page = ImageIO.read(directory.resolve("page.png").toFile());
        int rows = 0;
        for (int y = 0; y < page.getHeight(); y++) {
            int[] row = page.getRGB(WIDTH / 5, y, WIDTH / 2, 1, null, 0, WIDTH);
            rows += Arrays.stream(row).anyMatch(pixel -> pixel == THROTTLE_COLOR) ? 1 : 0;
        }
        assertThat(rows).isGreaterThan(20);
    }

    @Test
    void namesStayText() {
        assertThat(drawn)
                .contains("<title>bpfjfr: shop.jfr</title>", "&lt;/script&gt;&lt;img src=x", "{{data}}", "&lt;b&gt;")
                .doesNotContain("<img", "<b>");
    }

    @Test
    void theRecordingIsNeverOverwritten() throws Exception {
        long size = Files.size(directory.resolve("shop.jfr"));

        Child.Result result = new Commands(directory).run("report", "shop.jfr", "--html", "./shop.jfr");

        assertThat(result.err()).contains("it is the recording");
        assertThat(result.status()).isEqualTo(1);
        assertThat(directory.resolve("shop.jfr")).hasSize(size);
    }
}
