package dev.bpfjfr.agent.collector;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.ctypes.Globals;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.probe.Providers;
import dev.bpfjfr.linux.process.Tracee;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The Java side of {@code tasks.bpf.c}: threads by id, even ended ones, in the terms of the JVM's PID namespace. */
final class TaskRegistry {
    static final int CHANGE_SLOTS = 4096;
    static final int LOCAL_ID = 1 << 31;

    private static final String FEATURE = "thread-names";

    private final List<MapAccess> maps;
    private final ByteBuffer state;

    private TaskRegistry(Resources owner) throws BpfException {
        BpfObject object = owner.own(BuiltIn.open("tasks"));
        new Globals(object)
                .set("namespace_inode", Tracee.namespace())
                .set("reader_inode", PidNamespace.inode())
                .set("jvm_pid", Tracee.localPid());
        object.load();
        for (String name : List.of("bpfjfr_task_new", "bpfjfr_task_name", "bpfjfr_task_exit")) {
            BpfProgram program = object.program(name);
            Providers.ofSection(program).attach(program, owner);
        }
        object.program("bpfjfr_task_scan").iterate();
        maps = List.of(object.map("running").entries(), object.map("ended").entries());
        state = requireNonNull(object.section(".bss")).liveValue(owner);
    }

    /** Null, after a report, if the registry cannot run here. */
    static @Nullable TaskRegistry start(Resources owner, Consumer<FeatureStatus> report) {
        try (Resources opened = new Resources()) {
            TaskRegistry registry = new TaskRegistry(opened);
            owner.own(opened.transfer());
            report.accept(new FeatureStatus(FEATURE, false, true, null));
            return registry;
        } catch (BpfException e) {
            String loss = PidNamespace.isInitial() && Tracee.sharesNamespace()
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
                return new OsThread(task.getInt(0), task.getInt(4), CStrings.read(task, 8, 16));
            }
        }
        return null;
    }

    /** Changes whenever the answer for {@code key} may have. */
    int version(int key) {
        return state.getInt((key & (CHANGE_SLOTS - 1)) * Integer.BYTES);
    }

    /** 0 if the scan did not come across the JVM. */
    int jvmHostPid() {
        return state.getInt(CHANGE_SLOTS * Integer.BYTES);
    }
}
