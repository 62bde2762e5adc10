package dev.bpfjfr.analysis.model;

import static dev.bpfjfr.analysis.event.PlainEvent.MS;
import static dev.bpfjfr.analysis.model.Models.OTHER;
import static dev.bpfjfr.analysis.model.Models.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import org.junit.jupiter.api.Test;

class RequestsTest {
    private static PlainEvent request(String name, RecordedThread thread, long end) {
        return PlainEvent.of(RequestEvents.REQUEST.name(), thread, 1000, end).with(RequestEvents.NAME, name);
    }

    @Test
    void aRequestInProgressKeepsItsThreadBusyButIsNotAmongTheSlowest() {
        RecordingModel model = Models.model(Models.withAgent(
                request("GET /late (in progress)", WORKER, 7000),
                request("GET /late", WORKER, 9000),
                request("GET /never (in progress)", OTHER, 7000)));
        Requests requests = model.requests();

        assertThat(model.summary().chosen().slowest())
                .extracting(Interval::nanos)
                .containsExactly(8000 * MS);
        assertThat(requests.overlap(OTHER, new Interval.Span(2000 * MS, 3000 * MS)))
                .isTrue();
    }
}
