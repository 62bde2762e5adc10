package dev.bpfjfr.services.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.opentelemetry.api.trace.Span;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What every server answers. Each path sleeps for {@code ?millis=}, and its beginning chooses the rest: {@code /async}
 * sleeps and answers on another thread, {@code /fail} has status 503, and {@code /span} adds OpenTelemetry's trace id.
 */
final class Endpoints {
    /** Few, so that a dozen clients have to queue. */
    static final int THREADS = 4;

    private static final Pattern MILLIS = Pattern.compile("millis=(\\d+)");
    private static final ExecutorService WORKERS = Executors.newCachedThreadPool();

    interface Responder {
        void send(int status, byte[] body) throws IOException;
    }

    private Endpoints() {}

    static boolean isAsync(String path) {
        return path.startsWith("/async");
    }

    static void serve(String path, @Nullable String query, Responder responder) {
        long start = System.nanoTime();
        String thread = Thread.currentThread().getName();
        Runnable answer = () -> {
            long slept = sleep(query);
            String body = "thread=" + thread + "\nsleptNanos=" + slept + "\nhandlerNanos=" + (System.nanoTime() - start)
                    + "\n";
            if (path.startsWith("/span")) {
                body += "traceId=" + Span.current().getSpanContext().getTraceId() + "\n";
            }
            try {
                responder.send(path.startsWith("/fail") ? 503 : 200, body.getBytes(UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        if (isAsync(path)) {
            WORKERS.execute(answer);
        } else {
            answer.run();
        }
    }

    /** Returns the nanoseconds that were asked for. Whatever it takes beyond them is a wait for a CPU. */
    private static long sleep(@Nullable String query) {
        Matcher matcher = MILLIS.matcher(String.valueOf(query));
        if (!matcher.find()) {
            return 0;
        }
        long millis = Long.parseLong(matcher.group(1));
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return millis * 1_000_000;
    }
}
