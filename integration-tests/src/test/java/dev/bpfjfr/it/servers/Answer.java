package dev.bpfjfr.it.servers;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A response, with the {@code key=value} lines of its body.
 *
 * @param traceId the one that was sent in {@code traceparent}, or null
 * @param latency nanoseconds by the client's clock
 */
public record Answer(String traceId, int status, long latency, Map<String, String> body) {
    static Map<String, String> values(List<String> lines) {
        return lines.stream()
                .filter(line -> line.matches("\\w+=.*"))
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }

    public String text(String key) {
        return requireNonNull(body.get(key), () -> "no " + key + " in " + this);
    }

    /** A time by the application's own clock. */
    public long nanos(String name) {
        return Long.parseLong(text(name + "Nanos"));
    }

    /** What the client waited beyond the handler's time. On loopback, a long one can only be the server's queue. */
    public long queued() {
        return latency - nanos("handler");
    }
}
