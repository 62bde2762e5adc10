package dev.bpfjfr.collector.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.collector.core.BuiltIn;
import dev.bpfjfr.collector.ctypes.CEnum;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.elf.ObjectBtf;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.OsThread;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reads records that the test lays out by the BTF of the compiled object, which is never loaded. */
class StallDecoderTest {
    private static final int JVM_PID = 5;

    /** A record is seldom the first in its ring. */
    private static final int BASE = 24;

    private final CTypes types;
    private final ByteBuffer data;

    StallDecoderTest() throws BpfException {
        types = new CTypes(ObjectBtf.read("stalls", BuiltIn.read("stalls")));
        data = ByteBuffer.allocate(BASE + types.struct("stall").size()).order(LITTLE_ENDIAN);
    }

    private CMember member(String path) {
        CMember member = types.struct("stall");
        for (String name : path.split("\\.", -1)) {
            member = member.member(name);
        }
        return member;
    }

    private void set(String path, long value) {
        byte[] bytes = ByteBuffer.allocate(Long.BYTES)
                .order(LITTLE_ENDIAN)
                .putLong(value)
                .array();
        member(path).slice(data, BASE).put(bytes, 0, member(path).size());
    }

    private void set(String path, String text) {
        member(path).slice(data, BASE).put(text.getBytes(UTF_8));
    }

    private void setEnum(String path, String constant) {
        set(path, member(path).asEnum().value(constant));
    }

    private void setSubject(String kind, String text) {
        setEnum("subject.kind", kind);
        set("subject.text", text);
        set("subject.length", text.length());
    }

    private Stall decode(StallCause cause) {
        setEnum("header.cause", cause.name());
        return new StallDecoder(types, new Syscalls(types).waitLayout(types), JVM_PID).decode(data, BASE);
    }

    @Test
    void bothLanguagesHaveTheSameCauses() {
        CEnum causes = types.enumeration("stall_cause");

        assertThat(causes.matching(StallCause.values())).hasSize(causes.value("CAUSE_COUNT"));
    }

    @ParameterizedTest
    @EnumSource(StallCause.class)
    void everyCauseSharesTheHeader(StallCause cause) {
        set("header.tid", 7);
        set("header.thread_name", "worker");
        set("header.start_ns", 100);
        set("header.end_ns", 900);
        set("header.stack_valid_from_ns", 200);
        set("header.stack_valid_until_ns", 800);
        set("header.in_progress", 1);
        set("header.frame_count", 1);
        member("kernel_stack").element(0).write(data, BASE, -4096);
        member("kernel_stack").element(1).write(data, BASE, -1);

        Stall stall = decode(cause);

        assertThat(stall)
                .isEqualTo(new Stall(
                        cause,
                        new OsThread(7, JVM_PID, "worker"),
                        100,
                        900,
                        0,
                        true,
                        0,
                        200,
                        800,
                        LongBuffer.wrap(new long[] {-4096}),
                        stall.payload()));
        assertThat(stall.payload().keySet()).isSubsetOf(cause.payload());
    }

    @Test
    void fieldsComeFromThePayloadTheHeaderAndTheSubject() {
        set("payload.page_fault.address", 0x7f0000001000L);
        set("header.sleep_count", 3);
        set("header.sleep_time", 700);
        setEnum("header.wait.cause", "WAIT_KERNEL_LOCK");
        setEnum("header.wait.detail", "MMAP_LOCK");
        set("header.holder.host_pid", 9);
        set("header.holder.name", "mapper");
        setSubject("WHOLE_PATH", "index.db\0data\0");

        assertThat(decode(StallCause.PAGE_FAULT).payload())
                .isEqualTo(Map.of(
                        Fields.ADDRESS,
                        0x7f0000001000L,
                        Fields.SLEEP_COUNT,
                        3L,
                        Fields.SLEEP_TIME,
                        700L,
                        Fields.PATH,
                        "/data/index.db",
                        Fields.CAUSE,
                        "kernel-lock",
                        Fields.DETAIL,
                        "mmap-lock",
                        Fields.HOLDER,
                        "mapper"));
    }

    @Test
    void aSleepOutsideAnySystemCallHasNoCallAndNoTarget() {
        set("payload.blocked.syscall", -1);

        assertThat(decode(StallCause.BLOCKED).payload())
                .containsEntry(Fields.IDLE, false)
                .doesNotContainKeys(Fields.SYSCALL, Fields.TARGET);
    }

    @Test
    void aSocketsTargetIsItsPeer() {
        setEnum("subject.kind", "ENDPOINTS");
        member("subject.endpoints.remote").slice(data, BASE).put(new byte[] {10, 0, 0, 7});
        set("subject.endpoints.remote_port", 54321);

        assertThat(decode(StallCause.BLOCKED).payload()).containsEntry(Fields.TARGET, "10.0.0.7:54321");
    }

    @Test
    void aCulpritIsNamedOnlyAsFarAsItIsKnown() {
        set("payload.run_queue.cpu", 1);
        assertThat(decode(StallCause.RUN_QUEUE).payload())
                .isEqualTo(Map.of(Fields.CPU, 1L, Fields.CPU_IDLE_TIME, 0L, Fields.SEVERAL_CULPRITS, false));

        set("payload.run_queue.culprit.host_pid", 6006);
        set("payload.run_queue.culprit.name", "hog");
        set("payload.run_queue.culprit_time", 40);
        setSubject("WHOLE_PATH", "batch\0pods\0");
        assertThat(decode(StallCause.RUN_QUEUE).payload())
                .containsEntry(Fields.CULPRIT_HOST_PID, 6006L)
                .containsEntry(Fields.CULPRIT_NAME, "hog")
                .containsEntry(Fields.CULPRIT_CGROUP, "/pods/batch")
                .containsEntry(Fields.CULPRIT_TIME, 40L)
                .doesNotContainKey(Fields.CULPRIT_PID);

        set("payload.run_queue.culprit.pid", 77);
        assertThat(decode(StallCause.RUN_QUEUE).payload()).containsEntry(Fields.CULPRIT_PID, 77L);
    }
}
