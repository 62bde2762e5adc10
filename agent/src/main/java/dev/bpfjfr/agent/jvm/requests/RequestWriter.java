package dev.bpfjfr.agent.jvm.requests;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.recording.Trigger;
import dev.bpfjfr.agent.jvm.threads.Span;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.protocol.LongestFilter;
import dev.bpfjfr.protocol.TokenBucket;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.Throttle;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Counts completed requests and chooses the longest, on the application's threads. One thread of the agent's writes them. */
public final class RequestWriter {
    private static final long BYTES_PER_SECOND = 50_000;
    private static final long BURST_BYTES = 2_000_000;

    /** With no throttle, this bounds the memory of the requests that are not written yet. */
    private static final int MAX_UNWRITTEN = 50_000;

    /** With many names in use, the summaries' periods get longer than a second. */
    private static final long NANOS_PER_SUMMARY = 25_000_000;

    /** How long past {@code trigger=} a request may take to complete. The JVM records a wait only when it ends. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long EXPIRY_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final String THRESHOLD_SETTING = RequestEvents.REQUEST.name() + "#threshold";

    private final RequestCounts counts = new RequestCounts();
    private final Queue<Request> unwritten = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unwrittenCount = new AtomicInteger();
    private final LongestFilter longest = new LongestFilter(Throttle.DEFAULT_PER_SECOND);
    private final TokenBucket bytes = new TokenBucket(BYTES_PER_SECOND, BURST_BYTES, System::nanoTime);
    private final int pid = (int) ProcessHandle.current().pid();
    private final EventRelay relay;
    private final EventRelay.Type requestType;
    private final EventRelay.Type summaryType;
    private final long optionThreshold;
    private final Throttle throttle;
    private final Predicate<String> isSet;
    private final Trigger trigger;
    private final AtomicBoolean periodHasTrigger = new AtomicBoolean();
    private volatile long threshold;
    private volatile long triggerThreshold;
    private volatile int perSecond;
    private long writtenAt = System.nanoTime();
    private long summarizedAt = writtenAt;
    private long expiredAt = writtenAt;

    /** @param isSet whether a running recording names a JFR setting */
    public RequestWriter(
            EventRelay relay, Duration threshold, Throttle throttle, Predicate<String> isSet, Trigger trigger) {
        this.relay = relay;
        requestType = relay.declare(RequestEvents.REQUEST);
        summaryType = relay.declare(RequestEvents.SUMMARY);
        optionThreshold = threshold.toNanos();
        this.throttle = throttle;
        this.isSet = isSet;
        this.trigger = trigger;
        configure();
    }

    private void configure() {
        boolean hasSetting = requestType.isEnabled() && isSet.test(THRESHOLD_SETTING);
        long lowest = hasSetting && !throttle.thresholdIsSet() ? 0 : optionThreshold;
        // JFR itself drops what is under this, so such a request could not be in a trigger's file.
        long ofJfr = !requestType.isEnabled() ? Long.MAX_VALUE : hasSetting ? requestType.threshold() : 0;
        triggerThreshold = Math.max(trigger.threshold(), ofJfr);
        threshold = Math.min(Math.max(lowest, ofJfr), triggerThreshold);
        periodHasTrigger.set(false);
        perSecond = throttle.limit(hasSetting);
        longest.startPeriod(perSecond);
    }

    /** Returns whether it is to get an event, as far as can be told before the period ends. */
    boolean count(Request request) {
        long nanos = request.end - request.arrival;
        RequestCounts.Named named = counts.named(request.name, request.status);
        named.count(nanos);
        request.finalName = named.name;
        boolean passes = nanos >= threshold
                && (perSecond == Throttle.UNLIMITED || longest.passes(nanos))
                && unwrittenCount.get() < MAX_UNWRITTEN;
        // The filter is coarse, and may be full of slightly shorter ones. The longest in the queue is always written.
        return passes || (nanos >= triggerThreshold && !periodHasTrigger.getAndSet(true));
    }

    /** It is written later, since the task that completed it may still be closing its span. */
    void add(Request request) {
        if (request.retain()) {
            unwrittenCount.incrementAndGet();
            unwritten.add(request);
        }
    }

    public void write(boolean chunkEnding) {
        long now = System.nanoTime();
        List<Request> requests = new ArrayList<>();
        for (int i = unwrittenCount.get(); i > 0 && !unwritten.isEmpty(); i--) {
            requests.add(unwritten.remove());
            unwrittenCount.decrementAndGet();
        }
        try {
            writeLongest(requests, now - writtenAt);
        } finally {
            requests.forEach(Request::release);
            writtenAt = now;
            configure();
        }
        List<RequestCounts.Named> used = counts.used();
        if (chunkEnding || now - summarizedAt >= used.size() * NANOS_PER_SUMMARY) {
            used.forEach(named -> summarize(named, now));
            summarizedAt = now;
        }
        if (now - expiredAt >= EXPIRY_NANOS) {
            counts.expire();
            expiredAt = now;
        }
    }

    private void writeLongest(List<Request> requests, long periodNanos) {
        requests.sort(Comparator.comparingLong(request -> request.arrival - request.end));
        boolean isThrottled = perSecond != Throttle.UNLIMITED;
        long most = isThrottled ? Math.round(perSecond * Math.max(1, periodNanos / 1e9)) : Long.MAX_VALUE;
        for (int i = 0; i < Math.min(most, requests.size()); i++) {
            if (isThrottled && throttle.keepsToBudget() && i > 0 && bytes.balance() < 0) {
                return;
            }
            Request request = requests.get(i);
            ByteBuffer record = RequestRecord.of(request);
            bytes.spend(isThrottled ? record.limit() : 0);
            commit(request, request.end, record);
        }
    }

    /** Whether a request that is still in flight at this age is to be written as far as it has come. */
    boolean isOverdue(long nanos) {
        return nanos - GRACE_NANOS >= triggerThreshold;
    }

    /** Writes the oldest, as many as the throttle allows in a second. The caller has retained them. */
    void writeInProgress(List<Request> requests, long now) {
        requests.sort(Comparator.comparingLong(request -> request.arrival - now));
        int most = perSecond == Throttle.UNLIMITED ? requests.size() : Math.min(perSecond, requests.size());
        for (Request request : requests.subList(0, most)) {
            ByteBuffer record = InProgressRecord.of(request, now);
            // Completing it changes what was just read, and gives it an event anyway.
            if (!request.completed) {
                commit(request, now, record);
            }
        }
    }

    private void commit(Request request, long end, ByteBuffer record) {
        Span first = request.spans().get(0);
        requestType.commitFor(
                first.thread,
                first.jfrId != 0 ? first.jfrId : relay.jfrId(requireNonNull(first.thread)),
                first.tid == 0 ? null : new OsThread(first.tid, pid, null),
                request.arrival,
                end - request.arrival,
                record);
        // If the recording has stopped meanwhile, the next one would get a file without this request.
        if (requestType.isEnabled()) {
            trigger.observe(end - request.arrival);
        }
    }

    private void summarize(RequestCounts.Named named, long now) {
        List<RequestCounts.Bucket> buckets = named.drain();
        if (buckets.isEmpty()) {
            return;
        }
        String histogram = Json.text(json -> {
            json.beginArray();
            for (RequestCounts.Bucket bucket : buckets) {
                json.beginArray().value(bucket.nanos()).value(bucket.count()).endArray();
            }
            json.endArray();
        });
        summaryType.commit(
                summarizedAt,
                now - summarizedAt,
                new RecordWriter(RequestEvents.SUMMARY)
                        .set(RequestEvents.NAME, named.name)
                        .set(
                                WaitEvents.COUNT,
                                buckets.stream()
                                        .mapToLong(RequestCounts.Bucket::count)
                                        .sum())
                        .set(RequestEvents.HISTOGRAM, histogram)
                        .finish());
    }
}
