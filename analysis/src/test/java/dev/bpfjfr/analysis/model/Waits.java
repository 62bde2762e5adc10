package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.VirtualEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.layout.Json;
import java.util.List;

/** Made-up events that count and list waits. Times are in milliseconds, and a thread's OS id is its Java id. */
public final class Waits {
    private Waits() {}

    public static WaitKind kind(CauseId cause, String target) {
        return new WaitKind(
                cause, target, null, null, cause.equals(CauseId.THREAD) || cause.equals(CauseId.SLEEP), false);
    }

    public static PlainEvent total(
            RecordedThread thread, long start, long end, WaitKind kind, long count, long millis) {
        return PlainEvent.of(WaitEvents.SUMMARY.name(), thread, start, end)
                .with(CommonFields.OS_THREAD_ID, thread.javaId())
                .with(Fields.CAUSE, kind.cause().id())
                .with(Fields.TARGET, kind.target())
                .with(Fields.DETAIL, kind.detailId())
                .with(Fields.IDLE, kind.idle())
                .with(WaitEvents.COUNT, count)
                .with(WaitEvents.WAIT_TIME, millis * PlainEvent.MS);
    }

    /** A list of one wait. */
    public static PlainEvent listed(RecordedThread thread, long start, long end, WaitKind kind, RecordedThread waker) {
        long micros = (end - start) * 1000;
        return PlainEvent.of(WaitEvents.LIST.name(), null, start, end)
                .with(WaitEvents.PERIOD_MICROS, micros)
                .with(WaitEvents.KINDS, Json.objects(List.of(kind), (json, each) -> each.writeMembers(json)))
                .with(
                        WaitEvents.LISTED,
                        thread.javaId() + " 0 " + micros + " " + micros + (waker == null ? "" : " " + waker.javaId()));
    }

    public static PlainEvent monitor(RecordedThread thread, long start, long end, RecordedThread previousOwner) {
        return PlainEvent.of("jdk.JavaMonitorEnter", thread, start, end)
                .with("monitorClass", "Ledger")
                .with("address", 4096L)
                .with("previousOwner", previousOwner)
                .with("stackTrace", "acme.Ledger.append:41");
    }

    public static RecordedThread thread(int number) {
        return RecordedThread.ofJava(100 + number, "exec-" + number, false);
    }

    /** A list of one wait of a virtual thread, for which a carrier is free at once. */
    public static PlainEvent unmounted(RecordedThread thread, long start, long end, WaitKind kind) {
        long micros = (end - start) * 1000;
        return PlainEvent.of(VirtualEvents.LIST.name(), null, start, end)
                .with(WaitEvents.PERIOD_MICROS, micros)
                .with(WaitEvents.KINDS, Json.objects(List.of(kind), (json, each) -> each.writeMembers(json)))
                .with(VirtualEvents.ENTRIES, "w " + thread.javaId() + " 0 " + micros + " 1 " + micros + " 0 0 0");
    }
}
