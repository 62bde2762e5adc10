package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The page of {@code report}, open in headless Chromium, which can resolve no host. */
public final class Page implements AutoCloseable {
    /** No report of the tests is made in this zone. */
    public static final String BROWSER_ZONE = "America/Los_Angeles";

    private final ChromeDriver browser;

    public Page() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                // The tests run as root, and Chromium refuses to start as root with its sandbox.
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--no-first-run",
                        "--host-resolver-rules=MAP * ~NOTFOUND");
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .withEnvironment(Map.of("TZ", BROWSER_ZONE))
                        .build(),
                options);
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(":"))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new AssertionError(program + " is not on the PATH; run scripts/setup --tests"));
    }

    /** Writes the page of a recording, with its times in India's zone. */
    public static Path write(Path directory, Path recording, Object... options) throws Exception {
        Path page = Files.createTempFile(directory, "page", ".html");
        new Commands(directory, "-Duser.timezone=Asia/Kolkata")
                .run(Stream.concat(Stream.of("report", recording, "--html", page), Stream.of(options))
                        .toArray())
                .quietOutput();
        return page;
    }

    /** What the script draws of a recording, without the data and the script. */
    public static String dom(Path directory, Path recording) throws Exception {
        try (Page page = new Page()) {
            return page.open(write(directory, recording)).dom();
        }
    }

    public Page open(Path html) {
        resize(1400);
        browser.get(html.toUri().toString());
        return this;
    }

    public void resize(int width) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
        // The page hears of it before the next frame.
        browser.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
    }

    public String dom() {
        String all = (String) script("return document.documentElement.outerHTML");
        return all.substring(0, all.indexOf("<script id=\"data\""));
    }

    public Object script(String script, Object... arguments) {
        return browser.executeScript(script, arguments);
    }

    public WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    /** The first that has all these in its text. */
    public WebElement find(String selector, String... parts) {
        List<String> texts = texts(selector);
        int index = IntStream.range(0, texts.size())
                .filter(i -> Stream.of(parts).allMatch(texts.get(i)::contains))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + selector + " has " + List.of(parts) + " among " + texts));
        return browser.findElements(By.cssSelector(selector)).get(index);
    }

    /** What a reader sees of it. Empty if it is hidden. */
    public String text(String selector) {
        return find(selector).getText();
    }

    @SuppressWarnings("unchecked")
    public List<String> texts(String selector) {
        return (List<String>)
                script("return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector);
    }

    public Actions input() {
        return new Actions(browser, Duration.ZERO);
    }

    /** Puts the pointer on an element, at a share of its width and so many pixels from its top. */
    public Actions pointAt(String selector, double share, int down) {
        List<?> point = (List<?>) script("""
                const element = document.querySelector(arguments[0]);
                scrollBy(0, element.getBoundingClientRect().top + arguments[2] - innerHeight / 2);
                const box = element.getBoundingClientRect();
                return [Math.round(box.left + arguments[1] * box.width), Math.round(box.top + arguments[2])];
                """, selector, share, down);
        return input().moveToLocation(((Number) point.get(0)).intValue(), ((Number) point.get(1)).intValue());
    }

    public void press(CharSequence... keys) {
        input().sendKeys(keys).perform();
    }

    public String clipboard() {
        browser.executeCdpCommand("Browser.grantPermissions", Map.of("permissions", List.of("clipboardReadWrite")));
        return (String) browser.executeAsyncScript(
                "navigator.clipboard.readText().then(arguments[0], error => arguments[0](String(error)))");
    }

    public void preferColors(String scheme) {
        browser.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    /** Since it was last asked: errors of the script, and whatever the page's policy refused. */
    public List<String> log() {
        return browser.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    @Override
    public void close() {
        try {
            assertThat(log()).isEmpty();
        } finally {
            browser.quit();
        }
    }
}
