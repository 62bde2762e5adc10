package dev.bpfjfr.collector.core;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.collector.ctypes.Globals;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The Java side of {@code tasks.bpf.c}: threads by id, even ended ones, in the terms of the JVM's PID namespace. */
final class TaskRegistry {
    /** Marks a key as an id in this process's PID namespace, and not a host id. */
    static final int LOCAL_ID = 1 << 31;

    private static final String FEATURE = "thread-names";

    private final List<MapAccess> maps;
    private final ByteBuffer state;
    private final IntBuffer changes;
    private final CMember jvmHostPid;
    private final CMember tid;
    private final CMember pid;
    private final CMember name;

    private TaskRegistry(Tracee tracee, Resources owner) throws BpfException {
        BpfObject object = owner.own(BuiltIn.open("tasks"));
        new Globals(object)
                .set("namespace_inode", tracee.namespace())
                .set("reader_inode", PidNamespace.inode())
                .set("jvm_pid", tracee.localPid())
                .set("local_id_flag", Integer.toUnsignedLong(LOCAL_ID));
        CTypes types = CTypes.of(object);
        object.load();
        for (String program : List.of("bpfjfr_task_new", "bpfjfr_task_name", "bpfjfr_task_exit")) {
            BuiltIn.attach(object.program(program), tracee, owner);
        }
        object.program("bpfjfr_task_scan").iterate();
        maps = List.of(object.map("running").entries(), object.map("ended").entries());
        state = requireNonNull(object.section(".bss")).liveValue(owner);
        CMember global = types.global(".bss", "state");
        changes = global.member("changes").slice(state, 0).asIntBuffer();
        jvmHostPid = global.member("jvm_host_pid");
        CMember thread = types.struct("thread");
        tid = thread.member("tid");
        pid = thread.member("pid");
        name = thread.member("name");
    }

    /** Null, after a report, if the registry cannot run here. */
    static @Nullable TaskRegistry start(Tracee tracee, Resources owner, Consumer<FeatureStatus> report) {
        try (Resources opened = new Resources()) {
            TaskRegistry registry = new TaskRegistry(tracee, opened);
            owner.own(opened.transfer());
            report.accept(new FeatureStatus(FEATURE, false, true, null));
            return registry;
        } catch (BpfException e) {
            String loss = PidNamespace.isInitial() && tracee.sharesNamespace()
                    ? "name threads that have ended"
                    : "identify threads";
            report.accept(
                    new FeatureStatus(FEATURE, false, false, e.whileTrying(loss).getMessage()));
            return null;
        }
    }

    /** @param key a host id, or an id of this process's namespace with {@link #LOCAL_ID} set */
    @Nullable
    OsThread find(int key) {
        for (MapAccess map : maps) {
            ByteBuffer task = map.lookup(MapAccess.u32(key));
            if (task != null) {
                return new OsThread(tid.readInt(task, 0), pid.readInt(task, 0), name.readText(task, 0));
            }
        }
        return null;
    }

    /** Changes whenever the answer for {@code key} may have. */
    int version(int key) {
        return changes.get(key & (changes.limit() - 1));
    }

    /** 0 if the scan did not come across the JVM. */
    int jvmHostPid() {
        return jvmHostPid.readInt(state, 0);
    }
}
