package dev.bpfjfr.analysis.text;

import java.util.Arrays;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * Every sentence of the analysis, and the clauses that fill their slots. A slot is {@code {INDEX}} or
 * {@code {INDEX:FORMAT}}; {@link English} has the formats.
 */
public enum Template {
    // What a thread was doing. Each follows "was".
    QUEUED("queued for a CPU"),
    QUEUED_BEHIND("queued behind {0}"),
    QUEUED_BEHIND_SEVERAL("queued behind {0} and others"),
    QUEUED_BEHIND_OWN("queued behind this JVM's threads"),
    QUEUED_BEHIND_KERNEL("queued behind the kernel's threads"),
    QUEUED_FOR_IDLE_CPU("queued for an idle CPU to wake up"),
    IN_SERVER_QUEUE("in the server's queue"),
    IN_EXECUTOR_QUEUE("in an executor's queue"),
    IN_QUEUE_OF("in the queue of {0}"),
    WAITING_FOR_CARRIER("waiting for a carrier"),
    WAITING_FOR_ANSWER("waiting for its asynchronous answer"),
    PINNED_BY("{0}, pinned by {1}"),
    WITH_UNFINISHED_TASK("{0}, with a task unfinished on {1}"),
    FROM("{0}, from {1}"),
    FOR_THREAD_THAT_WAS("waiting for a thread that was {0}"),
    PER_REQUEST("{0} per request"),
    WHOSE_HOLDER_WAS("{0}, whose holder was {1}"),
    ON_CPU("on the CPU"),
    IN_WRITE_FAULTS("in write faults"),
    WAITING_FOR("waiting for {0}"),
    WAITING_FOR_OTHER_FILES("waiting for other files, too many to name"),
    WAITING_FOR_A_THREAD("waiting for another thread"),
    SUSPENDED("suspended until a signal, as for a JFR sample"),
    IN_A_TIMED_SLEEP("asleep until a timeout"),
    IN_WAITS_FOR("in {0} waits for {1}"),
    IN_SYNCS_OF("in {0} syncs of {1}"),
    CONNECTING_TO("connecting to {0}"),
    HELD_BY("{0}, held by {1}"),
    UNTIL_WOKEN_BY("{0}, woken by {1}"),
    UNTIL_TIMEOUT("{0} (timed out)"),
    WITH_LOST_SYN("{0}, which dropped the SYN"),
    WITH_NAGLE("{0}, while Nagle's algorithm held back a small write"),
    WITH_PEER_NAGLE("{0}, which held back a small write for a delayed ACK (Nagle)"),
    WITH_FULL_WINDOW("{0}, whose receive window was full"),
    WITH_FULL_BUFFER("{0}, whose buffer was full"),
    WITH_RETRANSMITS("{0}, with retransmits"),
    WITH_DIRTY_PAGES("{0}, throttled for dirty pages"),
    AS_STANDARD_OUTPUT("{0} (standard output)"),
    AS_STANDARD_ERROR("{0} (standard error)"),
    THROTTLED("throttled by a CPU quota"),
    THROTTLED_BY("throttled by the quota of cgroup {0}"),
    IN_PAGE_FAULTS("in page faults"),
    STOPPED("stopped"),
    STOPPED_BY("stopped by a {0}"),
    BLOCKED_IN("blocked in {0}"),
    WAITING_IN("waiting in {0}"),
    IN("in {0}"),
    ON("{0} on {1}"),
    ON_PORT("{0} on {1}:{2}"),
    LAST_HELD_BY("{0}, last held by {1}"),
    MONITOR_ENTER("waiting for a lock"),
    MONITOR_WAIT("in Object.wait"),
    Z_ALLOCATION("waiting for the GC to free memory"),
    PARK("parked"),
    SLEEP("in Thread.sleep"),
    SOCKET_READ("in a socket read"),
    SOCKET_WRITE("in a socket write"),
    FILE_READ("in a file read"),
    FILE_WRITE("in a file write"),
    FILE_FORCE("in FileChannel.force"),
    IN_GC_PAUSE("in a GC pause"),
    IN_VM_OPERATION("in a safepoint for {0}"),
    IN_REACHING_SAFEPOINT("in a wait for all threads to stop"),
    WITH_THREAD("with {0}"),
    WITH_GC_THREAD("with a GC thread"),
    IN_PAUSE_WITH("in pauses {0}"),
    MEANWHILE("{0} {1}"),
    RUNNING_OR_SHORT_WAITS("running or under the threshold"),
    ASLEEP("asleep in waits that no event records"),
    UNSAMPLED("not covered by a sample"),
    UNACCOUNTED("not accounted for"),
    IN_OTHER_WAYS("in {0} other ways"),
    WAITING_FOR_PAGES("waiting for pages"),
    WAITING_FOR_STORAGE("waiting for storage"),
    WAITING_FOR_SLOW_PEERS("waiting for slow peers"),
    WAITING_FOR_HELD_WRITES("waiting for small writes that Nagle's algorithm held back"),
    WAITING_FOR_READERS("waiting for room in a pipe or a standard stream"),
    WAITING_FOR_KERNEL_LOCKS("waiting for kernel locks"),
    WAITING_FOR_LOCKS("waiting for locks and pools"),
    IN_UNCLAIMED_WAITS("in waits that no other rule judges"),
    IN_SHORT_WAITS_FOR_EACH_OTHER("in short waits for the threads of other requests"),
    LOCATED("{0}, in {1}"),
    LOCATED_FROM("{0}, in {1}, from {2}"),
    RECLAIMING("reclaiming memory"),
    HELD_BY_QUOTA("throttled"),

    // Names of things.
    NAME("{0}"),
    AND_OTHERS("{0} and others"),
    OTHER_TARGETS("other targets"),
    A_CLIENT("a client"),
    MORE_DATA_FROM("more data from {0}"),
    OTHER_JVM("the other java process"),
    A_SOCKET("a socket"),
    A_KERNEL_LOCK("a kernel lock"),
    MMAP_LOCK("the lock of the address space (mmap_lock)"),
    INODE_LOCK("the kernel's inode lock"),
    POSITION_LOCK("the kernel's file position lock"),
    FILE_LOCK("a file lock"),
    THE_KERNEL("the kernel"),
    OWN_THREAD("this JVM's thread {0}"),
    PROCESS("{0} (pid {1})"),
    HOST_PROCESS("{0} (host pid {1})"),
    UNNAMED_PROCESS("(pid {0})"),
    PROGRAM("The program {0} (id {1})"),
    PROGRAM_OF("{0} of {1}"),
    AND_MORE("{0:verbatim} and {1} more"),
    BUILT_IN_PROGRAMS("bpfjfr itself: {0:count program}, with libbpf's feature tests"),
    BUILT_IN_SHARE("{0}, {1:percent} of the JVM's CPU time"),
    BUILT_IN_RUNS("{0}, {1:count run}"),
    RATE("{0:duration} ({1:duration} each second)"),

    // What a recording lacks.
    NO_AGENT("The recording was made without the bpfjfr agent."),
    FEATURE_OFF("The feature {0} was off."),
    TYPE_UNAVAILABLE("The agent's options or this kernel left out {0}."),
    TYPE_DISABLED("The recording's settings disable {0}."),
    SAMPLED(
            "Without BPF, only slow requests and timed calls are sampled: their waits are estimates, and who had the CPU is unknown. Run 'attach' as root to learn both."),
    PARTLY_SAMPLED(
            "For the time without BPF, only slow requests and timed calls are sampled, and who had the CPU is unknown."),
    NEEDS_BPF("For the time without BPF this cannot be ruled out. Run 'attach' as root to find out."),
    FROM_SAMPLES(
            "For the time without BPF these figures are estimates, from samples of slow requests. Counts are rough."),
    STALLS_NOT_RECORDED("Stalls were not recorded. {0}"),
    NO_STALL_AT_ALL("No thread was stalled for longer than the threshold."),
    STALLS_MISSING("Stalls are missing. {0}"),
    STALLS_LOST("Records of {0} were lost, so some stalls may be missing."),
    JFR_LOST("Flight Recorder lost events, so some stalls and waits may be missing."),
    STALLS_OMITTED(
            "The throttle left out stalls around that time, so some may be missing. Record with stalls=10ms to see them all."),
    NO_SUMMARIES("Without kernel.ThreadSummary, a wait for work, as in a selector, passes for running."),
    NOT_WATCHED("The agent did not report that it was watching for stalls all that time."),
    FOLLOWED_IN_PART(
            "It is too long to follow in one piece. Single waits and their holders are known for {0:duration} of it."),
    NO_THREAD("It has no thread, so no stall can be matched with it."),
    ON_VIRTUAL_THREAD(
            "It ran on a virtual thread: its wait for a carrier, and stalls that do not name it, are unseen."),
    VIRTUAL_WAITS_OMITTED("It ran on a virtual thread, of which only the longest waits are listed."),
    PAUSE_UPPER_BOUND("Time counts as stalled while any thread that the pause needed was; others may have worked on."),
    BACKLOG_WAS_FULL(
            "The backlog of this JVM's listener on {0} overflowed at the time. It holds {1:count connection}."),
    ESTIMATES("~ marks an estimate: a share of samples, or of the thread's totals of short waits around that time."),
    FEATURE_LIMITED("{0}: {1:verbatim}"),
    PROGRAM_RECORDS_LOST("Some records of {0:verbatim} were lost; see bpf.DataLoss."),

    // The first sentence of a report.
    MAIN_PROBLEM("The main problem is {0}"),
    MAIN_VISIBLE_PROBLEM("Most rules lack the events to judge by, and the main problem that shows is {0}"),
    MAINLY_PAUSES("The main problem is the pauses of the JVM itself"),
    PROBLEM_FOR_REQUESTS("{0}, with {1:whole percent} of the request time: {2} lost the most, {3}."),
    PROBLEM("{0}: {1}"),
    NOTICE("No rule warns of the application or its host, but {0} is worth a look: {1}"),
    NOTHING_WRONG("Nothing is wrong: none of the {0} rules that could judge found a problem."),
    NOTHING_WRONG_BUT_SLOWEST(
            "Nothing is wrong that a rule knows of; the slowest is {0}, with a p99 of {1:duration}: {2:verbatim}."),
    NOTHING_SEEN("No rule found a problem, but the recording lacks much of what they judge by, as told below."),
    ONLY_THE_JVM(
            "This recording was made without the bpfjfr agent, and the JVM's own events show no long wait for a lock or a file."),
    ONLY_THE_JVM_WAITED(
            "This recording was made without the bpfjfr agent; the JVM's own events show threads {1}, for {0:duration} in all."),
    MAIN_CAUSE("{0:whole percent} {1}"),
    NO_SLOW_REQUEST("none has an event"),
    REQUEST_COST("Such waits were {0:whole percent} of the request time ({1:duration})."),

    // The overview of a report.
    COVERS_WINDOW("{0} from {1:time} to {2:time} covers {3:duration}."),
    JVM_WAITING_TIME("Waits that the JVM recorded: {0}."),
    PAUSED_TIME("The JVM was paused for {0:duration}, in {1:count pause}."),
    COVERS("{0} covers {1:duration}."),
    STALLED_TIME("Stalled time of all threads: {0}."),
    WAITING_TIME("Their waits of any length, but for those on Java locks and for work: {0}."),
    NOT_OF_VIRTUAL_THREADS("That leaves out what virtual threads waited for while they had no carrier."),
    SAMPLED_STALLED_TIME("Stalled time that was seen: {0}."),
    SAMPLED_WAITING_TIME("Waits that were added up, at least: {0}."),
    STOPPED_TIME("The process was stopped for {0:duration}."),
    SELECTION(
            "The throttle kept a selection of {0} of {1:count stall}, the longest of each second. Totals count them all."),
    CAUSE_TOTAL("{0} {1:duration}"),

    // Verdicts on stalls.
    NO_STALLS("No thread was {0} for longer than the threshold."),
    STALL_TOTAL("Threads were {0} for {1} in {2:count stall}."),
    SHARE_ON("{0:percent} of that was on {1}."),
    WAIT_TOTAL("Threads were {0} for {1} in {2:count wait}."),
    SHARE_FOR("{0:percent} of that was for {1}."),
    SHARE_UNDER("{0:percent} of that was on files under {1}."),
    NAMED_SHARE_UNDER(
            "The files are too many to name all. Of the {0:percent} on named files, {1:percent} was under {2}."),
    SHARE_WAS("For {0:percent} of that they were {1}."),
    SHARE_IN("{0:percent} of that was in {1}."),
    SHARE_BY_QUOTA("{0:percent} of that was by the quota of cgroup {1}."),
    LONGEST("The longest: {0} was {1} for {2} at {3:time}."),
    LONGEST_IN("The longest: {0} was {1} for {2} at {3:time}, in {4}."),
    LONGEST_UNFINISHED("The longest: {0} was {1} for {2}, and still was at the end."),
    LONGEST_UNFINISHED_IN("The longest: {0} was {1} for {2}, and still was at the end, in {4}."),
    LENGTH("{0:duration}"),
    LENGTH_ASLEEP("{0:duration} ({1:percent} asleep)"),
    CPU_HELD_BY("{0} had the CPU for at least {1:percent} of that."),
    CPU_HELD_BY_SEVERAL("Processes such as {0} had the CPU for at least {1:percent} of that."),
    CPU_HELD_BY_OWN("The JVM's own threads, such as {0}, had the CPU for at least {1:percent} of that."),
    CULPRIT_CGROUP("Its cgroup is {0}."),
    NO_MAIN_CULPRIT("No single process is known to have had the CPU for a large part of that."),
    CPU_WAS_IDLE("The CPU ran no task for at least {0:percent} of that."),
    STARTING_UP("The JVM was starting up, when some waiting for CPUs is normal."),
    NEARLY_IDLE("The application was nearly idle, so waits for CPUs held up hardly any work."),
    SHORT_WAITS("Waits for a CPU that have no event of their own came to {0}, against {1:duration} of running."),
    ALL_WAITS_BEHIND("{0:percent} of all waiting for CPUs, short waits included, was behind {1}."),
    FIX_SHORT_WAITS("Give the JVM more CPUs, or run less beside it. Record with stalls=1ms to see who takes them."),
    FIX_AGENT_THREAD("That thread is this agent's. Give it less to do, with a higher stalls= or fewer probes."),
    FIX_OWN_THREADS("Run fewer busy threads (pools, -XX:ParallelGCThreads, -XX:CICompilerCount), or give the JVM more"
            + " CPUs."),
    FIX_OTHER_PROCESS("Move {0} to other CPUs or another host, or raise the JVM's priority (cpu.weight, nice)."),
    FIX_CROWDED_CPUS("Give the JVM more CPUs, or run fewer busy threads in it and beside it."),
    FIX_IDLE_CPU("In a virtual machine, check the steal time: the hypervisor may have been running other guests."),
    FIX_QUOTA("Raise or remove the CPU limit (cpu.max; limits.cpu in Kubernetes), allow bursts with cpu.max.burst,"
            + " or spend the quota more slowly with a lower -XX:ActiveProcessorCount."),
    FIX_ANONYMOUS_FAULTS(
            "No file is known for these pages. If the host swaps, add memory, shrink the heap, or forbid it with"
                    + " memory.swap.max; if not, the kernel stacks show what they waited for."),
    FIX_FILE_FAULTS("Load the file before it is needed (MappedByteBuffer.load), and leave the page cache enough memory"
            + " to keep it, inside the cgroup's limit too."),
    FIX_WRITE_FAULTS(
            "A write to a mapped page waits while the disk is busy with that page or its file system. Move the file"
                    + " to memory or to quieter storage, or write with FileChannel."),
    FIX_PERF_DATA(
            "The JVM writes its counters to that file. Start with -XX:+PerfDisableSharedMem, or put /tmp in memory."),
    FIX_SYNC("Sync less often or less data at a time, sync many writes at once on a thread that nobody waits for, or"
            + " move the files to faster storage."),
    FIX_DIRTY_PAGES("The kernel held writers back until the disk caught up. Write less, or use faster storage."),
    FIX_SLOW_IO("Take this I/O off threads that are waited for, or move the file to faster or less busy storage."),
    FIX_CGROUP_RECLAIM("The cgroup is at its memory limit, which counts the page cache too. Raise memory.high or"
            + " memory.max, or shrink the heap."),
    FIX_COMPACTION(
            "Memory is fragmented. Set transparent_hugepage/defrag to defer, or start with -XX:+AlwaysPreTouch."),
    FIX_DIRECT_RECLAIM(
            "The host is short of free memory. Add some, move work away, or raise vm.watermark_scale_factor so"
                    + " that the kernel frees it in the background."),

    // Verdicts on the counters of the JVM's cgroup and network namespace.
    QUOTA_SPENT(
            "The cgroup {0} used up its quota of {1:duration} per {2:duration} in {3:count period}, and was throttled for {4}, summed over CPUs."),
    QUOTA_NOT_SPENT("No cgroup that the JVM can see counted any throttling."),
    ALL_QUEUEING("Threads were queued for a CPU for {0}, against {1:duration} of running."),
    CULPRIT_UNKNOWN("Who had the CPU is unknown without BPF. Run 'attach' as root to find out."),
    MEMORY_PRESSURE("Tasks of the cgroup {0} were stalled for memory for {1}."),
    MEMORY_LIMIT_HIT("The cgroup {0} hit its memory limit {1:count time}."),
    IO_PRESSURE("Tasks of the cgroup {0} were stalled for storage for {1}."),
    HOST_PRESSURE("It has no pressure figures of its own. On the whole host, tasks were stalled for memory for {0}."),
    FIX_MEMORY_PRESSURE("Add memory, or shrink the heap. If the cgroup has a limit, that counts the page cache too."),
    NAMESPACE_RETRANSMITS("In the JVM's network namespace, TCP sent data again {0:count time} in {1:duration}."),
    NAMESPACE_OVERFLOWS(
            "Listeners in the JVM's network namespace dropped {0:count attempt} to connect. Each made its client wait a second or more."),
    NAMESPACE_SHARED("Other processes may have had a part in that. Run 'attach' as root to see the JVM's own."),

    // Verdicts on peers and pipes.
    PEERS_TOTAL("In all, threads waited {0:duration} for peers in {1:count wait}, {2:duration} each on average."),
    FEW_SLOW_PEERS("Hardly any of that was in waits of {0:duration} or more."),
    FIX_SLOW_PEER(
            "The peer had the request and was slow to answer. Look at its slow requests, or call it less or in parallel."),
    FIX_TIMEOUTS(
            "The peer did not answer before the timeout. Check that it is up and not overloaded, and fail sooner."),
    FIX_SLOW_CONNECT("Connecting is slow. Keep connections open in a pool, and check the way to that host."),
    FIX_LOST_SYN("The peer dropped attempts to connect. Check its accept backlog, and any firewall on the way."),
    FIX_FULL_WINDOW(
            "The peer reads more slowly than this JVM writes. Speed it up, send less, or write on another thread."),
    FIX_FULL_SEND_BUFFER("The send buffer was full. Send less, raise SO_SNDBUF, or check the peer and the way to it."),
    FIX_NAGLE("Set TCP_NODELAY on this JVM's socket, or send each message in one write."),
    FIX_PEER_NAGLE("Have the peer set TCP_NODELAY on its socket, or send each message in one write."),
    NO_REQUESTS("The recording has no slow request, no event of the application's own, and no method= call."),
    NO_SERVER("The recording has no request to a server that the agent knows."),
    NO_QUEUEING("None of the slowest requests waited in a queue."),
    FIX_SERVER_QUEUE(
            "The server had no thread free, or no CPU for it. Shorten what holds its threads. If the CPUs have room, give it more threads."),
    FIX_EXECUTOR_QUEUE("Give that executor more threads, or shorten its tasks."),
    NO_VIRTUAL_THREADS("The recording follows no virtual thread."),
    NO_PINNING("None of the slowest requests waited for a pinned carrier."),
    PINNER_WAS("On the carrier, {0} was {1}."),
    FIX_PINNING(
            "A virtual thread keeps its carrier in file I/O, native code and class initialisers, and before JDK 24 inside synchronized. Move that wait to a platform thread, or raise jdk.virtualThreadScheduler.parallelism."),
    NO_ROUND_TRIPS("None of the slowest requests waited {0} times or more for one peer."),
    IN_SLOW_REQUESTS("{0} of the {1} slowest requests spent {2:duration} each, on average, {3}."),
    FIX_ROUND_TRIPS("Ask for more at a time: batch the calls, join the queries, or raise the fetch size."),
    NO_OVERFLOWS("No listening socket dropped an attempt to connect."),
    OVERFLOWS(
            "Listeners dropped {0:count attempt} to connect, {1} of them on {2}, whose backlog of {3} overflowed. Each"
                    + " made its client wait a second or more."),
    OVERFLOWS_ON(
            "Listeners dropped {0:count attempt} to connect, {1} of them on {2}. Each made its client wait a second or more."),
    WORST_OVERFLOW("The worst second had {0}, and ended at {1:time}."),
    FIX_BACKLOG("Raise the listener's backlog (and net.core.somaxconn, which caps it), or accept connections sooner."),
    FIX_FULL_PIPE("The process that reads the pipe is behind. Speed it up, write less, or write on another thread."),
    FIX_STANDARD_OUTPUT(
            "Whatever reads the standard output is behind, such as a container's log driver or a terminal. Log"
                    + " less, or through an asynchronous appender that may drop lines."),
    FIX_STANDARD_ERROR(
            "Whatever reads the standard error is behind, such as a container's log driver or a terminal. Log"
                    + " less, or through an asynchronous appender that may drop lines."),

    // Verdicts on locks.
    NO_CONTENTION("No thread waited for a lock or a pool for longer than the JVM's threshold."),
    HOLDER_WAS("Its holder {0} was {1}, for {2:percent} of the longest waits."),
    HOLDERS_WERE("Its holders, such as {0}, were {1}, for {2:percent} of the longest waits."),
    IN_TURN("Meanwhile {0} was {1}."),
    HOLDER_UNKNOWN("The recording does not show one thing that kept the holder busy."),
    FIX_LOCK_IO("Move that I/O out of the lock, or make it faster."),
    FIX_LOCK_WAITS("Release the lock before sleeping or waiting for anything else."),
    FIX_LOCK_WORK("Do less while holding the lock, or split it so that fewer threads share one."),
    FIX_LOCK_HELD_UP("The holder was held up itself. The verdicts on CPUs, memory and pauses say by what."),
    FIX_POOL("Enlarge the pool, or shorten what its users do before they give back what they took."),
    LOCK_HOLDER("{0} held it in {1:count long wait}."),
    FIX_MMAP_LOCK(
            "Mapping and unmapping memory holds up page faults. Map and unmap less, reuse threads and direct buffers,"
                    + " and keep tools from reading /proc/PID/smaps often."),
    FIX_INODE_LOCK("The kernel lets one thread at a time change a file or a directory. Use several, or one writer."),
    FIX_POSITION_LOCK(
            "Threads share one descriptor's position. Read and write at explicit positions, or open it for each."),
    FIX_FILE_LOCK(
            "Another process holds a lock on that file; /proc/locks names it. Hold it more briefly, or use tryLock."),
    FIX_KERNEL_LOCK(
            "The kernel stacks of kernel.Blocked show which lock it is. Make that call from fewer threads, or less."),
    FIX_UNCLAIMED("The stacks of kernel.Blocked show what they waited for; idle=on records the rest. 'explain' shows"
            + " their part in an event."),

    // Verdicts on stops.
    NO_STOPS("The process was not stopped for longer than the threshold."),
    STOPS("The process was stopped for {0:duration}, in {1:count stop}."),
    LONGEST_STOP("The longest: {0:duration} at {1:time}, by a {2}."),
    FIX_STOP_SIGNAL(
            "Find what sends it SIGSTOP: a CPU limiter, a checkpoint or dump tool, or a terminal's job control."),
    FIX_DEBUGGER("Keep gdb, strace, jhsdb and gcore away from this process. They stop it through ptrace."),
    FIX_FREEZER("Find what freezes its cgroup: docker pause, a checkpoint or snapshot, or a platform that suspends idle"
            + " containers."),

    // Verdicts on pauses.
    NO_PAUSES("The recording has no pause."),
    NO_STALL_IN_PAUSES("No stall was seen in {0:count pause}."),
    OMITTED_AROUND_PAUSES(
            "The throttle left out stalls around {0:count pause}. Record with stalls=10ms to see them all."),
    PAUSES_STRETCHED("The JVM was paused for {0:duration}, and for {1:duration} of that a thread that it needed was"
            + " stalled, in {2} of {3:count pause}."),
    WORST_PAUSE("The worst: {0:duration} of {1:duration} {2} at {3:time}, when {4:thread} was {5}."),
    FIX_PAUSE_OWN_THREADS("The JVM's threads outnumber its CPUs. Lower -XX:ParallelGCThreads, or give it more CPUs."),
    FIX_PAUSE_QUEUEING("Give the JVM CPUs of its own, or a higher priority (cpu.weight, nice)."),
    FIX_PAUSE_QUOTA("Raise the CPU limit, or lower -XX:ParallelGCThreads so that a pause fits in the quota."),
    FIX_PAUSE_FAULTS("Keep the heap and mapped files in memory: no swap, and -XX:+AlwaysPreTouch."),
    FIX_PAUSE_LOG("If that is the GC log, use -Xlog:async or put it on faster storage."),
    FIX_PAUSE_RECLAIM("Start with -XX:+AlwaysPreTouch, and leave more memory free."),

    // Verdicts on retransmissions.
    NO_RETRANSMITS("No segment was sent again."),
    RETRANSMITS("TCP sent data again {0:count time} in {1:duration}, {2} of them to {3}."),
    RETRANSMITS_SELECTED(
            "TCP sent data again {0:count time} in {1:duration}. Of those that were kept, {2} went to {3}."),
    WORST_CONNECTION("Its worst connection, {0} to {1}, had {2}."),
    FIX_CONNECTS("Most were attempts to connect. Check the listener's accept backlog, and any firewall on the way."),
    FIX_DROPS("Look for drops on the way to that host: interface counters, queue disciplines, conntrack, and the"
            + " peer's receive buffers."),

    // Verdicts on BPF programs.
    COST_NOT_MEASURED("The cost of BPF programs was not measured. Record with cost=on."),
    NO_COST("No BPF program took a measurable share of the CPU time."),
    COST_TO_JVM("{0} took {1:percent} of the JVM's CPU time ({2} of {3} samples)."),
    COST_TO_HOST("{0} took {1:percent} of the host's {2:count CPU}."),
    RUNS("It ran {0:count time} on the host, for {1:duration} each."),
    HOTTEST_LINE("Its hottest line is {0}:{1}."),
    FIX_OWN_PROGRAM("It is this agent's own. Probe less, or filter earlier in the program."),
    FIX_OTHER_PROGRAM(
            "Ask its owner to exempt this process or make it cheaper. The command 'annotate FILE {0}' shows its"
                    + " cost line by line."),
    NO_LOADS("Nobody else loaded a BPF program that stayed and could have cost the JVM time."),
    NO_SLOWDOWN("Nothing got slower after {0:count program load}."),
    TOO_FEW_EVENTS("Too few events surround the program loads to compare before and after."),
    MEDIAN_ROSE("{0} arrived at {1:time}, and then the median {4} went from {2:duration} to {3:duration}."),
    KERNEL_TIME_ROSE("{0} arrived at {1:time}, and then the JVM's kernel time for each second of user time went from"
            + " {2:decimal} s to {3:decimal} s."),
    MAYBE_COINCIDENCE("Its cost was not measured, so this may be a coincidence."),
    COST_IN_RECORDING("It took {0:percent} of the JVM's CPU time in the whole recording."),
    OTHER_LOADS("A slowdown also followed {0:count other load}."),
    FIX_MEASURE_COST("Record with cost=on to find out, or have it unloaded and compare."),
    FIX_UNLOAD("Have it unloaded and compare, or ask its owner to exempt this process."),

    // Verdicts on the agent itself.
    NO_LOSS("No record was lost."),
    LOST("Lost: {0}."),
    LOST_RECORDS("{0:count record} of {1}"),
    LOST_UNCOUNTED("uncounted records of {0}"),
    LOST_ELSEWHERE("records of {0:count more source}"),
    LOST_BY_JFR("{0} bytes in JFR's own buffers"),
    TOTALS_TOO_LOW("Counts and totals of those events are too low."),
    FIX_AGENT_LOSS("Record less, with a higher threshold or a filter, or enlarge the object's buffer."),
    FIX_JFR_LOSS("Give JFR more memory with -XX:FlightRecorderOptions:memorysize."),
    NO_FEATURE_EVENTS("The recording has no bpf.Feature event."),
    FEATURES_RAN("These ran: {0}."),
    FEATURES_OFF("Off: {0}."),
    FEATURES_IN_PART("Only in part: {0}."),
    FEATURE_UNREPORTED("{0} had not started, or the agent is too old to have it."),
    FEATURE_REASON("{0:first line}"),
    FIX_FEATURES("The command 'doctor', run where the JVM runs and with its options, tries each feature.");

    final String text;

    Template(String text) {
        this.text = text;
    }

    public Phrase of(@Nullable Object... arguments) {
        return new Phrase(this, Collections.unmodifiableList(Arrays.asList(arguments)));
    }
}
