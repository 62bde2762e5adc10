package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/**
 * The page of {@code report}, as headless Chromium draws it with no network. The screenshot is {@code page.png}.
 *
 * @param dom without the data and the script
 */
public record Page(String dom, String log) {
    public static final int WIDTH = 1400;
    public static final int HEIGHT = 2400;

    public static Page draw(Path directory, Path recording) throws Exception {
        new Commands(directory).run("report", recording, "--html", "page.html").quietOutput();
        Child.Result chromium = Child.run(
                directory,
                "unshare",
                "--net",
                "chromium",
                "--headless",
                // The tests run as root, and Chromium refuses to start as root with its sandbox.
                "--no-sandbox",
                "--disable-gpu",
                "--disable-background-networking",
                "--no-first-run",
                "--user-data-dir=" + directory.resolve("profile"),
                "--enable-logging=stderr",
                "--window-size=" + WIDTH + "," + HEIGHT,
                "--screenshot=page.png",
                "--dump-dom",
                directory.resolve("page.html").toUri());
        assertThat(chromium.status()).as(chromium.err()).isZero();
        return new Page(chromium.out().substring(0, chromium.out().indexOf("<script id=\"data\"")), chromium.err());
    }
}
