package dev.bpfjfr.collector.stalls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.BuiltIn;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.ctypes.CEnum;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.collector.ctypes.Globals;
import dev.bpfjfr.collector.stacks.StackRing;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.Links;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.libbpf.ObjectMap;
import dev.bpfjfr.linux.probe.Providers;
import dev.bpfjfr.linux.probe.Scope;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Loads {@code stalls.bpf.c}, and attaches as much of it as is wanted. */
final class StallPrograms {

    private static final String PREFIX = "bpfjfr_";
    private static final List<String> LIFECYCLE = List.of("thread_end", "thread_start");
    private static final List<String> SCHEDULER = List.of(
            "poll_timer",
            "sched_migrate",
            "sched_switch",
            "sched_wakeup",
            "sched_wakeup_new",
            "sched_waking",
            "thread_rename");

    private static final List<String> RESUME = List.of("resume", "resume_kprobe");

    /** The compiler may have given the function a suffix. */
    private static final List<String> RESUME_FUNCTIONS = List.of("finish_task_switch.isra.0", "finish_task_switch");

    private static final List<String> NETWORK = List.of("tcp_state", "tcp_retransmit");

    private record Loaded(BpfObject object, CTypes types, Syscalls syscalls) {}

    private final BpfObject object;
    private final CTypes types;
    private final WaitLayout waitLayout;
    private final SlotLayout slotLayout;
    private final FeatureContext context;
    private final ByteBuffer shared;
    private final CEnum causeNumbers;
    private final CMember thresholds;
    private final CMember allowances;
    private final CMember retransmitAllowance;
    private final CMember period;
    private final CMember periodCounts;
    private final CMember omittedRetransmits;
    private final CMember dropped;
    private final CMember untracked;
    private final CMember scanResets;
    private final List<CMember> batch;
    private final Hooks scheduler;
    private final Hooks causeHooks;
    private final Hooks network;
    private final Resources resumeLink;
    private final int symbols;
    private final int listeners;
    private boolean wantsResumes;
    private boolean hooksResumes;

    /** @param causes false if only the threads' totals are wanted */
    StallPrograms(boolean causes, boolean recordIdle, FeatureContext context) throws BpfException {
        Resources owner = context.resources();
        Loaded loaded = loadFastest(causes, recordIdle, context);
        this.context = context;
        object = loaded.object;
        types = loaded.types;
        waitLayout = loaded.syscalls.waitLayout(types);
        slotLayout = slotLayout(types, object.map("slots").maxEntries());
        shared = requireNonNull(object.section(".bss")).liveValue(owner);
        CMember global = types.global(".bss", "shared");
        causeNumbers = types.enumeration("stall_cause");
        thresholds = global.member("thresholds");
        allowances = global.member("allowances");
        retransmitAllowance = global.member("retransmit_allowance");
        period = global.member("period");
        periodCounts = global.member("counts");
        omittedRetransmits = global.member("omitted_retransmits");
        dropped = global.member("dropped");
        untracked = global.member("untracked");
        scanResets = global.member("scan_resets");
        batch = global.member("addresses").elements();
        for (StallCause cause : StallCause.values()) {
            setThreshold(cause, Long.MAX_VALUE);
        }
        symbols = program("symbols").attachIterator(owner);
        listeners = program("listeners").attachIterator(owner);
        owner.own(new Hooks(LIFECYCLE)).set(true);
        scheduler = owner.own(new Hooks(SCHEDULER));
        causeHooks = owner.own(new Hooks(causeHookNames(object)));
        network = owner.own(new Hooks(NETWORK));
        resumeLink = owner.own(new Resources());
    }

    private static Loaded loadFastest(boolean causes, boolean recordIdle, FeatureContext context) throws BpfException {
        try {
            return load("stalls_direct", causes, recordIdle, context);
        } catch (BpfException refused) {
            return load("stalls", causes, recordIdle, context);
        }
    }

    private static Loaded load(String file, boolean causes, boolean recordIdle, FeatureContext context)
            throws BpfException {
        try (Resources opened = new Resources()) {
            BpfObject object = opened.own(BuiltIn.open("stalls", file));
            CTypes types = CTypes.of(object);
            Syscalls syscalls = new Syscalls(types);
            new Globals(object)
                    .set("jvm_pid", context.jvmHostPid())
                    .set("cpu_count", Cpus.possible())
                    .set("record_idle", recordIdle ? 1 : 0)
                    .set("syscall_traits", syscalls.traits());
            object.map("cpus").resize(Cpus.possible() + 1);
            object.map(StackRing.COPIES).resize(causes ? JavaStacks.RING_BYTES : NativeMemory.PAGE_SIZE);
            choosePrograms(object, causes);
            object.load();
            context.resources().own(opened.transfer());
            return new Loaded(object, types, syscalls);
        }
    }

    private static void choosePrograms(BpfObject object, boolean causes) throws BpfException {
        for (List<String> optional : List.of(causeHookNames(object), NETWORK)) {
            for (String name : optional) {
                BpfProgram program = object.program(PREFIX + name);
                // A kernel that is built without, say, compaction has neither the tracepoint nor the stalls.
                program.setAutoload(causes
                        && (isOnPerfEvent(program)
                                || program.setAttachTarget(program.section().substring("tp_btf/".length()))));
            }
        }
        object.program(PREFIX + "find_listeners").setAutoload(causes);
        boolean hasResumeTracepoint = object.program(PREFIX + "resume").setAttachTarget("sched_exit_tp");
        object.program(PREFIX + "resume").setAutoload(causes && hasResumeTracepoint);
        object.program(PREFIX + "resume_kprobe").setAutoload(causes && !hasResumeTracepoint);
    }

    static SlotLayout slotLayout(CTypes types, int slotCount) {
        CMember slot = types.struct("slot");
        Map<SlotLayout.Member, Integer> offsets = new EnumMap<>(SlotLayout.Member.class);
        for (SlotLayout.Member member : SlotLayout.Member.values()) {
            offsets.put(
                    member, slot.member(member.name().toLowerCase(Locale.ROOT)).offset());
        }
        Map<Phase, Integer> phases = new EnumMap<>(Phase.class);
        slot.member("phase").asEnum().matching(Phase.values()).forEach((number, phase) -> phases.put(phase, number));
        return new SlotLayout(
                slotCount,
                slot.size(),
                offsets,
                slot.member("name").size(),
                phases,
                types.enumeration("stall_limit").value("MERGE_GAP_NS"));
    }

    /**
     * Every hook that is in no list above serves a cause. One that ends something is attached before the one that begins
     * it, so that no beginning is left open.
     */
    private static List<String> causeHookNames(BpfObject object) {
        List<String> names = new ArrayList<>();
        for (BpfProgram program : object.programs()) {
            String name = program.name().substring(PREFIX.length());
            if (!program.section().startsWith("iter/")
                    && !LIFECYCLE.contains(name)
                    && !SCHEDULER.contains(name)
                    && !RESUME.contains(name)
                    && !NETWORK.contains(name)) {
                names.add(name.endsWith("_begin") ? names.size() : 0, name);
            }
        }
        return names;
    }

    private BpfProgram program(String name) throws BpfException {
        return object.program(PREFIX + name);
    }

    private static boolean isOnPerfEvent(BpfProgram program) {
        return program.section().equals("perf_event");
    }

    ObjectMap map(String name) throws BpfException {
        return object.map(name);
    }

    CTypes types() {
        return types;
    }

    WaitLayout waitLayout() {
        return waitLayout;
    }

    /** The programs' global variables, in place. */
    ByteBuffer globals() {
        return shared;
    }

    SlotLayout slotLayout() {
        return slotLayout;
    }

    void setThreshold(StallCause cause, long nanos) {
        thresholds.element(causeNumbers.value(cause.name())).write(shared, 0, nanos);
    }

    /** @param perPeriod see {@code allowances} in records.h */
    void setAllowance(StallCause cause, int perPeriod) {
        allowances.element(causeNumbers.value(cause.name())).write(shared, 0, perPeriod);
    }

    void setRetransmitAllowance(int perPeriod) {
        retransmitAllowance.write(shared, 0, perPeriod);
    }

    /** Renews the allowances, and returns the number of the period that begins. */
    int beginPeriod() {
        int next = period.readInt(shared, 0) + 1;
        period.write(shared, 0, next);
        shared.put(periodCounts.offset(), new byte[periodCounts.size()]);
        return next;
    }

    long omittedRetransmits() {
        return omittedRetransmits.read(shared, 0);
    }

    /** Whether threads are followed, so that their slots mean something. */
    boolean followsThreads() {
        return scheduler.attached;
    }

    void attach(boolean threads, boolean causes, boolean sockets) throws BpfException {
        boolean starting = threads && !scheduler.attached;
        if (starting || (!threads && sockets && !network.attached)) {
            scan(true);
        }
        scheduler.set(threads);
        causeHooks.set(causes);
        network.set(sockets);
        if (starting) {
            scan(false);
        }
    }

    /** Attaches or detaches the hook that copies a thread's stack as it gets a CPU, and returns whether there is one. */
    boolean hookResumes(boolean wanted) throws BpfException {
        if (wanted != wantsResumes) {
            wantsResumes = wanted;
            resumeLink.close();
            hooksResumes = wanted && attachResume();
        }
        return hooksResumes;
    }

    private boolean attachResume() throws BpfException {
        if (program("resume").autoload()) {
            BuiltIn.attach(program("resume"), context.tracee(), resumeLink);
            return true;
        }
        for (String function : RESUME_FUNCTIONS) {
            try {
                Providers.probe("kprobe", function)
                        .attach(program("resume_kprobe"), Scope.host(context.tracee()), resumeLink);
                return true;
            } catch (BpfException e) {
                // Without either, the JVM takes the stacks of stalls itself.
            }
        }
        return false;
    }

    private void scan(boolean resetting) throws BpfException {
        scanResets.write(shared, 0, resetting ? 1 : 0);
        program("scan").iterate();
    }

    /** The records of the stalls that have not been sent, back to back. */
    byte[] unfinished() throws BpfException {
        return program("unfinished").iterate();
    }

    int addressesAtOnce() {
        return batch.size();
    }

    /** What the kernel prints for up to {@link #addressesAtOnce} return addresses, none of which is 0. */
    List<String> nameAddresses(List<Long> addresses) throws BpfException {
        return new String(runOn(addresses, symbols), UTF_8).lines().toList();
    }

    /** A {@code struct listener} for each of up to {@link #addressesAtOnce} sockets, back to back. */
    byte[] readListeners(List<Long> sockets) throws BpfException {
        return runOn(sockets, listeners);
    }

    private byte[] runOn(List<Long> addresses, int iterator) throws BpfException {
        for (int i = 0; i < addressesAtOnce(); i++) {
            batch.get(i).write(shared, 0, i < addresses.size() ? addresses.get(i) : 0);
        }
        return Links.readFirstOutput(iterator);
    }

    /** Whether the sockets that start or stop listening are announced. */
    boolean followsSockets() {
        return network.attached;
    }

    /** Announces those that listen now. */
    void findListeners() throws BpfException {
        program("find_listeners").iterate();
    }

    long dropped() {
        return dropped.read(shared, 0);
    }

    /** How often a thread could not be followed. */
    long untracked() {
        return untracked.read(shared, 0);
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
            if (!program.autoload()) {
                return;
            }
            Scope scope = Scope.host(context.tracee());
            if (!isOnPerfEvent(program)) {
                Providers.ofSection(program).attach(program, scope, links);
                return;
            }
            try {
                Providers.probe("software", "page-faults:1").attach(program, scope, links);
            } catch (BpfException e) {
                context.degrade(e.whileTrying("tell page faults from other sleeps")
                                .getMessage() + " They are recorded as " + StallCause.BLOCKED.type() + ".");
            }
        }

        @Override
        public void close() {
            attached = false;
            links.close();
        }
    }
}
