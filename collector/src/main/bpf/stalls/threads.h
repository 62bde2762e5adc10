/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* What is kept for each of the JVM's threads, from its start to its end. */
#pragma once

#include "wait_table.h"

#define SLOTS 32768
#define CLAIM_TRIES 16
#define COMPETITORS 8
#define PF_IO_WORKER 0x10

enum phase { UNKNOWN, RUNNING, QUEUED, ASLEEP, IDLE };

/*
 * A thread's state and totals. The JVM maps these, so no program trusts a member as a pointer or an index. The names
 * are those of SlotLayout.java.
 */
struct slot {
	__u32 version; /* a sequence lock: odd while the slot changes */
	__u32 tid;     /* in the JVM's namespace; 0 if the slot is free. In slot 0, how many others have been used */
	enum phase phase;
	__u32 is_agent_thread;
	__u64 phase_start_ns;
	__u64 off_cpu_since_ns;
	__u64 pending_stall_start_ns, reclaim_start_ns; /* 0 if there is none */
	/* When one of the agent's threads first slept in nanosleep since it last slept in ppoll. See StackSamplers.java. */
	__u64 first_nanosleep_ns;
	__u64 tracked_since_ns;
	__u64 run_queue_ns, sleep_ns, idle_ns; /* totals before the present phase; sleep_ns includes idle_ns */
	__u64 stolen_ns;                       /* of the rest, what a hypervisor or interrupts took */
	__u64 runtime_ns;                      /* the thread's CPU clock when it last left a CPU */
	__u64 stale_phase_ns;                  /* equals phase_start_ns if that phase is known to have ended unseen */
	__u64 name[2];
};

struct thread_end {
	enum record_kind kind;
	__u32 index;
	struct slot slot;
	struct wait_row row;
};

EXPORT_TYPE(struct, thread_end);

struct cgroup_ref {
	__u64 node, id;
};

/* One wait in run queues. The thread may be migrated meanwhile. */
struct queueing {
	__u32 cpu, longest_cpu;
	__u64 cpu_since, longest_time;
	__u64 cfs_rq, throttled_before;
	__u64 held_before[COMPETITORS]; /* the totals of the CPU's competitors at cpu_since */
	/* What the CPUs that it has left add up to. */
	__u64 idle_time, culprit_time, culprit_key;
	struct cpu_holder culprit;
	struct cgroup_ref culprit_cgroup;
	bool several_culprits;
	bool counted; /* whether it is in the waiting count of its CPU */
};

/* From one time that a thread leaves a CPU to the next. See clocks.h. */
struct cycle {
	__u64 switches, run_delay; /* the kernel's counts at its start */
	__u64 queued_ns;           /* as the hooks measured it */
	enum phase first_phase;
	bool missed_hook;
};

/* A TCP socket as a wait for it began. */
struct tcp_start {
	__u64 sock; /* 0 for any other wait */
	__u32 jiffies, written, retransmits, window_limited;
	__u32 ack_due; /* when a delayed ACK will leave, or 0 */
};

/* The connection that a thread last waited to read from, and its sequence numbers when it had last written. */
struct last_read {
	__u64 sock;
	__u32 written, received;
};

/* The thread's present wait, asleep or queued, until it is counted. */
struct wait {
	struct wait_kind kind;
	__u64 subject_key; /* 0 if it has no subject */
	__u64 object;      /* the file or cgroup that names the subject */
	__u64 since_ns, until_ns, deadline_ns;
	__u64 argument; /* the first of the system call */
	__u64 stack_pointer; /* in user space */
	__u64 epoll_file;
	struct tcp_start tcp;
	struct cpu_holder holder;
	__u32 since_jiffies;
	__s32 descriptor; /* of the file, or -1 */
	__u32 waker;      /* or the holder of a kernel lock, by its id in the JVM's namespace */
	bool is_sleep, is_fault;
	bool continues; /* it is in the same system call, or on the same futex, as the sleep before */
};

/*
 * What only the programs see of a thread. The pending stall is a series of sleeps or reclaims that the next one may
 * still join. Its record is built in place, and sent when the series ends, if it has reached the threshold.
 */
struct thread {
	__u32 key; /* its id on the host, or COPY_KEY */
	__u32 slot;
	bool has_pending;       /* pending_stall is in use */
	bool pending_merges;    /* a further sleep may join it */
	bool pending_described; /* it has reached the threshold, and has its stack and subject */
	bool pending_asleep;    /* the thread has not run since its last sleep began */
	enum reclaim_kind reclaim_kind;
	__s32 syscall; /* sleeps merge only if this and target_key are equal */
	__u64 target_key;
	__u64 file;
	__s32 descriptor; /* of that file, or -1 */
	__u64 reclaim_start_ns;
	__u64 reported_until_ns; /* the iterator has reported the thread's stalls up to here */
	__u64 fault_address, fault_instruction;
	__u64 gap_ns, resumed_ns; /* time on the CPU since the pending stall's last sleep, counted up to resumed_ns */
	__u64 contended_lock, dirty_pause_ns, poll_deadline_ns, last_call;
	__u64 stack_copied_ns;   /* for the pending stall */
	__u64 unsampled_wait_ns; /* the thread's short waits since it last had one sampled */
	__u64 outermost_stack_pointer, outermost_wait_ns;
	struct last_read last_read;
	__u32 waker;
	bool lock_is_mutex, fault_is_write;
	__u32 total_used_at[ROW_TOTALS];
	struct wait wait;
	struct cycle cycle;
	struct queueing queueing;
	struct stall pending_stall;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, SLOTS);
	__type(key, __u32);
	__type(value, struct slot);
} slots SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, SLOTS);
	__type(key, __u32);
	__type(value, struct thread);
} threads SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_STACK);
	__uint(max_entries, SLOTS);
	__type(value, __u32);
} free_slots SEC(".maps");

/* Linux 5.10 has no atomic fetch-and-add, so a new slot is claimed by inserting its index, which only one CPU can do. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, SLOTS);
	__type(key, __u32);
	__type(value, __u32);
} claimed_slots SEC(".maps");

enum { BLANK, COPY };

/* BLANK stays zero, to start a thread with. The iterator works in COPY, as it may not write to what the hooks use. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, struct thread);
} scratch SEC(".maps");

static __always_inline struct thread *scratch_thread(__u32 which)
{
	return bpf_map_lookup_elem(&scratch, &which);
}

/* The key of the iterator's copy. */
#define COPY_KEY 0

static __always_inline struct thread *thread_by_key(__u32 key)
{
	return key == COPY_KEY ? scratch_thread(COPY) : bpf_map_lookup_elem(&threads, &key);
}

/*
 * A global function is verified once, however many paths call it. Before Linux 5.12 it takes only scalars, so it has to look
 * its thread up again. __hot marks the small ones that run at every switch, which newer verifiers can take inline.
 */
#ifdef DIRECT_ACCESS
typedef struct thread *thread_ref;
#define ref_to(thread) (thread)
#define thread_of(ref) (ref)
#define __hot static __always_inline
#else
typedef __u32 thread_ref;
#define ref_to(thread) ((thread)->key)
#define thread_of(ref) thread_by_key(ref)
#define __hot __noinline
#endif

static __always_inline struct slot *slot_at(__u32 index)
{
	return bpf_map_lookup_elem(&slots, &index);
}

/* NULL while the thread starts or ends. */
static __always_inline struct slot *slot_of(struct thread *thread)
{
	return thread && thread->slot ? slot_at(thread->slot) : NULL;
}

static __always_inline bool find_thread(__u32 tid, struct thread **thread, struct slot **slot)
{
	*thread = bpf_map_lookup_elem(&threads, &tid);
	*slot = slot_of(*thread);
	return *thread && *slot;
}

static __always_inline bool find_current(struct thread **thread, struct slot **slot)
{
	__u64 ids = bpf_get_current_pid_tgid();

	return ids >> 32 == jvm_pid && find_thread(ids, thread, slot);
}

/* The caller holds the slot's sequence lock. */
static __always_inline void change_phase(struct slot *slot, enum phase phase, __u64 now)
{
	__u64 length = elapsed(slot->phase_start_ns, now);

	if (slot->phase == QUEUED)
		slot->run_queue_ns += length;
	else if (slot->phase >= ASLEEP)
		slot->sleep_ns += length;
	if (slot->phase == IDLE)
		slot->idle_ns += length;
	slot->phase = phase;
	slot->phase_start_ns = now;
}

static __always_inline void enter_phase(struct slot *slot, enum phase phase, __u64 now)
{
	step_version(&slot->version);
	change_phase(slot, phase, now);
	step_version(&slot->version);
}

static __always_inline void copy_name(struct slot *slot, struct task_struct *task)
{
	union {
		char text[8];
		__u64 word;
	} prefix = { "bpfjfr-" };
	__u64 *name = (__u64 *)task->comm;

	slot->name[0] = name[0];
	slot->name[1] = name[1];
	slot->is_agent_thread = slot->name[0] << 8 == prefix.word << 8;
}

static __always_inline __u64 switches_of(struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

static __always_inline __u64 run_delay_of(struct task_struct *task)
{
	return bpf_core_field_exists(task->sched_info.run_delay) ? task->sched_info.run_delay : 0;
}

static __always_inline void begin_cycle(struct cycle *cycle, struct task_struct *task, enum phase phase)
{
	*cycle = (struct cycle){ .switches = switches_of(task), .run_delay = run_delay_of(task), .first_phase = phase };
}

static __always_inline struct upid *id_at_level(struct pid *pid, __u64 level)
{
	return (void *)pid + bpf_core_field_offset(pid->numbers) + level * bpf_core_type_size(struct upid);
}

/* The id of one of the JVM's threads in the JVM's namespace. */
static __always_inline __u32 local_id(struct task_struct *task)
{
	struct upid *id = id_at_level(READ(task, thread_pid), shared.jvm_level);

	return READ(id, nr);
}

/* Returns 0 if all are taken. */
__noinline __u32 take_slot(void)
{
	struct slot *header = slot_at(0);
	__u32 index = 0, used;

	if (!header || !bpf_map_pop_elem(&free_slots, &index))
		return index;
	used = header->tid;
	for (int i = 1; i <= CLAIM_TRIES; i++) {
		index = used + i;
		if (index < SLOTS && !bpf_map_update_elem(&claimed_slots, &index, &index, BPF_NOEXIST)) {
			__sync_fetch_and_add(&header->tid, 1);
			return index;
		}
	}
	return 0;
}

static __always_inline void free_slot(struct slot *slot, __u32 index)
{
	step_version(&slot->version);
	slot->tid = 0;
	step_version(&slot->version);
	bpf_map_push_elem(&free_slots, &index, BPF_ANY);
}

static __always_inline void restart(struct thread *thread, struct slot *slot, struct task_struct *task, __u32 tid,
				    enum phase phase, __u64 now)
{
	begin_cycle(&thread->cycle, task, phase);
	step_version(&slot->version);
	slot->tid = tid;
	slot->phase = phase;
	slot->tracked_since_ns = slot->phase_start_ns = slot->off_cpu_since_ns = now;
	slot->pending_stall_start_ns = slot->reclaim_start_ns = slot->first_nanosleep_ns = 0;
	slot->run_queue_ns = slot->sleep_ns = slot->idle_ns = slot->stolen_ns = 0;
	slot->runtime_ns = task->se.sum_exec_runtime;
	step_version(&slot->version);
}

/* An io_uring worker runs only in the kernel, and its saved registers are a copy of its creator's. */
static __always_inline bool is_jvm_thread(struct task_struct *task)
{
	return task->tgid == jvm_pid && !(task->flags & PF_IO_WORKER);
}

/* The hooks skip the new entry until its slot is set, which is why that comes last. */
static __always_inline void add_thread(struct task_struct *task, enum phase phase)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	struct upid *id = id_at_level(pid, BPF_CORE_READ(pid, level));
	struct thread *blank = scratch_thread(BLANK), *thread;
	__u32 tid = task->pid, index = take_slot();
	struct slot *slot = slot_at(index);
	long error = index && blank ? bpf_map_update_elem(&threads, &tid, blank, BPF_NOEXIST) : -1;

	if (!slot)
		return;
	thread = error ? NULL : bpf_map_lookup_elem(&threads, &tid);
	if (!thread) {
		if (index)
			free_slot(slot, index);
		if (!bpf_map_lookup_elem(&threads, &tid))
			__sync_fetch_and_add(&shared.untracked, 1);
		return;
	}
	shared.jvm_level = BPF_CORE_READ(pid, level);
	shared.jvm_namespace = (__u64)BPF_CORE_READ(id, ns);
	shared.jvm_credentials = (__u64)BPF_CORE_READ(task, cred);
	thread->key = tid;
	copy_name(slot, task);
	clear_row(index);
	restart(thread, slot, task, BPF_CORE_READ(id, nr), phase, bpf_ktime_get_ns());
	thread->slot = index;
}
