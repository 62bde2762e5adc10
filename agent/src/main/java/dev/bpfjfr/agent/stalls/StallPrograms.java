package dev.bpfjfr.agent.stalls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.collector.BuiltIn;
import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.ctypes.Globals;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.Links;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.libbpf.ObjectMap;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.Providers;
import java.nio.ByteBuffer;
import java.util.List;

/** Loads {@code stalls.bpf.c}, and attaches as much of it as is wanted. */
final class StallPrograms {
    /** Offsets in the programs' {@code shared}, which starts with the thresholds. */
    private static final int DROPPED_AT = 40;

    private static final int UNTRACKED_AT = 48;
    private static final int FORGETTING_AT = 84;
    private static final int UNNAMED_AT = 88;

    private static final List<String> LIFECYCLE = List.of("thread_end", "thread_start");
    private static final List<String> SCHEDULER =
            List.of("sched_migrate", "sched_switch", "sched_wakeup", "sched_wakeup_new");
    private static final List<String> MEMORY = List.of(
            "page_fault",
            "reclaim_end",
            "reclaim_begin",
            "memcg_end",
            "memcg_begin",
            "node_end",
            "node_begin",
            "compact_end",
            "compact_begin");
    private static final List<String> NETWORK = List.of("tcp_state", "tcp_retransmit");

    private final BpfObject object;
    private final ByteBuffer shared;
    private final Hooks scheduler;
    private final Hooks memory;
    private final Hooks network;
    private final int symbols;

    /** @param causes false if only the threads' totals are wanted */
    StallPrograms(Syscalls syscalls, boolean causes, boolean recordIdle, Context context) throws BpfException {
        Resources owner = context.resources();
        object = owner.own(BuiltIn.open("stalls"));
        new Globals(object)
                .set("jvm_pid", context.jvmHostPid())
                .set("record_idle", recordIdle ? 1 : 0)
                .set("syscall_traits", syscalls.traits());
        object.map("cpus").resize(Cpus.possible());
        for (List<String> optional : List.of(MEMORY, NETWORK)) {
            for (String name : optional) {
                BpfProgram program = program(name);
                // A kernel that is built without, say, compaction has neither the tracepoint nor the stalls.
                program.setWanted(causes
                        && (isOnPerfEvent(program)
                                || program.setAttachTarget(program.section().substring("tp_btf/".length()))));
            }
        }
        object.load();
        shared = requireNonNull(object.section(".bss")).liveValue(owner);
        for (Cause cause : Cause.values()) {
            setThreshold(cause, Long.MAX_VALUE);
        }
        symbols = program("symbols").attachIterator(owner);
        owner.own(new Hooks(LIFECYCLE)).set(true);
        scheduler = owner.own(new Hooks(SCHEDULER));
        memory = owner.own(new Hooks(MEMORY));
        network = owner.own(new Hooks(NETWORK));
    }

    private BpfProgram program(String name) throws BpfException {
        return object.program("bpfjfr_" + name);
    }

    private static boolean isOnPerfEvent(BpfProgram program) {
        return program.section().equals("perf_event");
    }

    ObjectMap map(String name) throws BpfException {
        return object.map(name);
    }

    void setThreshold(Cause cause, long nanos) {
        shared.putLong(cause.number * Long.BYTES, nanos);
    }

    /** Whether threads are followed, so that their slots mean something. */
    boolean followsThreads() {
        return scheduler.attached;
    }

    void attach(boolean threads, boolean causes, boolean retransmits) throws BpfException {
        boolean starting = threads && !scheduler.attached;
        if (starting || (!threads && retransmits && !network.attached)) {
            scan(true);
        }
        scheduler.set(threads);
        memory.set(causes);
        network.set(retransmits);
        if (starting) {
            scan(false);
        }
    }

    private void scan(boolean forgetting) throws BpfException {
        shared.putInt(FORGETTING_AT, forgetting ? 1 : 0);
        program("scan").iterate();
    }

    /** The records of the stalls that have not been sent, back to back. */
    byte[] unfinished() throws BpfException {
        return program("unfinished").iterate();
    }

    /** What the kernel prints for up to {@link KernelStacks#BATCH} return addresses, none of which is 0. */
    List<String> nameAddresses(List<Long> addresses) throws BpfException {
        for (int i = 0; i < KernelStacks.BATCH; i++) {
            shared.putLong(UNNAMED_AT + i * Long.BYTES, i < addresses.size() ? addresses.get(i) : 0);
        }
        return new String(Links.startIterator(symbols), UTF_8).lines().toList();
    }

    long dropped() {
        return shared.getLong(DROPPED_AT);
    }

    /** How often a thread could not be followed. */
    long untracked() {
        return shared.getLong(UNTRACKED_AT);
    }

    private final class Hooks implements Resource {
        private final List<String> names;
        private final Resources links = new Resources();
        private boolean attached;

        Hooks(List<String> names) {
            this.names = names;
        }

        void set(boolean wanted) throws BpfException {
            if (!wanted) {
                close();
            } else if (!attached) {
                attached = true;
                for (String name : names) {
                    attach(program(name));
                }
            }
        }

        private void attach(BpfProgram program) throws BpfException {
            if (program.isWanted()) {
                Probe probe = isOnPerfEvent(program)
                        ? Providers.probe("software", "page-faults:1")
                        : Providers.ofSection(program);
                probe.attach(program, links);
            }
        }

        @Override
        public void close() {
            attached = false;
            links.close();
        }
    }
}
