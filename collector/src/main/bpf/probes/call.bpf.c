// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Times a call from entry to return. There is a pair of programs for each kind of context, named after it. */
#include "probe.h"
#include "thread_counters.h"

#define MAX_COUNTER_FIELDS 32
#define SYSCALL_VALUES 16 /* where a system call's record has its arguments or its result */
#define SCALE_SHIFT 16

const volatile __u64 threshold_ns;

/* The event has a field for every counter in the options. These are the ones that this probe's counters fill. */
const volatile __u32 field_count;
const volatile __u8 field_of_counter[MAX_COUNTERS];

struct totals {
	struct bpf_perf_event_value values[MAX_COUNTERS];
	__u64 validity; /* 0 if they could not be read */
};

/* The stack pointer tells recursive calls apart. Unlike a depth, it stays right after a return that no probe saw. */
struct call_key {
	__u64 frame;
	__u32 tid;
	__u32 target;
};

/* A thread's unfinished calls of one function. */
struct nest {
	__u64 innermost; /* its frame */
	__u64 depth;
	__u64 epoch;
};

struct open_call {
	struct nest outer;
	__u64 start_ns;
	__u64 epoch;
	__u64 arguments[MAX_ARGUMENTS];
	struct totals totals;
};

struct call {
	struct hit hit;
	__u64 duration_ns;
	__s64 counters[MAX_COUNTER_FIELDS];
};

EXPORT_TYPE(struct, call);

/* LRU, because a thread can end inside a call. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__type(key, struct call_key);
	__type(value, struct open_call);
} calls SEC(".maps");

/* Keyed with frame 0. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__type(key, struct call_key);
	__type(value, struct nest);
} nests SEC(".maps");

static __always_inline struct thread_counters *own_counters(void)
{
	__u32 tid = bpf_get_current_pid_tgid();
	struct thread_counters *own = bpf_map_lookup_elem(&threads, &tid);

	/* The switch hook was detached when the thread last moved, or an earlier thread had this id. */
	if (own && own->cpu != bpf_get_smp_processor_id()) {
		own->cpu = bpf_get_smp_processor_id();
		own->validity++;
	}
	/* The idle tasks all have id 0. */
	if (!own && tid) {
		struct thread_counters fresh = { .validity = bpf_ktime_get_ns(), .cpu = bpf_get_smp_processor_id() };

		bpf_map_update_elem(&threads, &tid, &fresh, BPF_NOEXIST);
		own = bpf_map_lookup_elem(&threads, &tid);
	}
	return own;
}

static __always_inline void read_totals(struct totals *totals)
{
	struct thread_counters *own = counter_count ? own_counters() : NULL;

	/* A uprobe's program can be preempted, and then has to read again. */
	for (int attempt = 0; own && attempt < 3 && !totals->validity; attempt++) {
		__u32 switches = *(volatile __u32 *)&own->switches;
		bool read = own->cpu == bpf_get_smp_processor_id();

#pragma unroll
		for (int i = 0; i < MAX_COUNTERS; i++) {
			if (i >= counter_count)
				break;
			read &= read_cpu_counter(i, &totals->values[i]);
			add(&totals->values[i], &own->offsets[i], 1);
		}
		totals->validity = own->validity;
		asm volatile("" ::: "memory");
		if (!read || switches != *(volatile __u32 *)&own->switches)
			totals->validity = 0;
	}
}

/* A counter that took turns with others on the PMU is scaled up to the whole time. */
static __always_inline __s64 change(struct bpf_perf_event_value *after, const struct bpf_perf_event_value *before)
{
	add(after, before, -1);
	/* Time stands still for a counter whose CPU has been offline. */
	if (reads_times && !after->enabled && !after->counter)
		return ABSENT;
	if (after->running >= after->enabled)
		return after->counter;
	if (!after->running)
		return ABSENT;
	return after->counter * ((after->enabled << SCALE_SHIFT) / after->running) >> SCALE_SHIFT;
}

/*
 * The kernel can have only so many return probes pending: a few for each kprobe, and 64 for each thread in user space.
 * A missed return is counted as a drop when an outer call returns first, or when the innermost frame is entered again.
 */
static __always_inline void deepen(struct target_state *state, struct call_key key, struct open_call *call)
{
	struct call_key thread = { 0, key.tid, key.target };
	struct nest *nest = bpf_map_lookup_elem(&nests, &thread), deeper;

	if (nest && nest->epoch == state->epoch) {
		struct open_call *unreturned = nest->innermost == key.frame ? bpf_map_lookup_elem(&calls, &key) : NULL;

		if (unreturned) {
			count_drop(state);
			call->outer = unreturned->outer;
		} else {
			call->outer = *nest;
		}
	}
	deeper = (struct nest){ key.frame, call->outer.depth + 1, state->epoch };
	bpf_map_update_elem(&nests, &thread, &deeper, BPF_ANY);
}

static __always_inline void unwind(struct target_state *state, struct call_key key, struct open_call *call)
{
	struct call_key thread = { 0, key.tid, key.target };
	struct nest *nest = bpf_map_lookup_elem(&nests, &thread);

	if (!nest || nest->depth <= call->outer.depth)
		return;
	if (nest->depth > call->outer.depth + 1)
		__sync_fetch_and_add(&state->dropped, nest->depth - call->outer.depth - 1);
	*nest = call->outer;
}

/* System calls have frame 0, and do not nest. Nor can the idle tasks, which all have id 0, be told apart. */
static __always_inline bool may_nest(struct call_key key)
{
	return key.frame && key.tid;
}

static __always_inline int enter(struct target_state *state, __u64 frame, struct open_call *call)
{
	struct call_key key = { frame, bpf_get_current_pid_tgid(), target };

	if (may_nest(key))
		deepen(state, key, call);
	call->epoch = state->epoch;
	call->start_ns = bpf_ktime_get_ns();
	read_totals(&call->totals);
	if (bpf_map_update_elem(&calls, &key, call, BPF_ANY))
		count_drop(state);
	return PASS_ON;
}

static __always_inline void report_call(struct target_state *state, struct open_call *call, __u64 result)
{
	struct totals totals = {};
	struct header header;
	struct call *record;
	__u64 duration_ns;

	read_totals(&totals);
	duration_ns = bpf_ktime_get_ns() - call->start_ns;
	if (duration_ns < threshold_ns)
		return;
	header = header_between(call->start_ns, call->start_ns + duration_ns);
	record = bpf_ringbuf_reserve(&records, __builtin_offsetof(struct call, counters) + field_count * 8ULL, 0);
	if (!record) {
		count_drop(state);
		return;
	}
	describe_hit(&record->hit, header, call->arguments, result);
	record->duration_ns = duration_ns;
	for_at_most(i, field_count, MAX_COUNTER_FIELDS)
		record->counters[i] = ABSENT;
#pragma unroll
	for (int i = 0; i < MAX_COUNTERS; i++)
		if (i < counter_count && totals.validity && totals.validity == call->totals.validity)
			record->counters[field_of_counter[i]] = change(&totals.values[i], &call->totals.values[i]);
	bpf_ringbuf_submit(record, wakeup());
}

static __always_inline int leave(struct target_state *state, __u64 frame, __u64 result)
{
	struct call_key key = { frame, bpf_get_current_pid_tgid(), target };
	struct open_call *call = bpf_map_lookup_elem(&calls, &key);

	if (!call)
		return PASS_ON;
	if (call->epoch == state->epoch) {
		report_call(state, call, result);
		if (may_nest(key))
			unwind(state, key, call);
	}
	bpf_map_delete_elem(&calls, &key);
	return PASS_ON;
}

SEC("kprobe")
int bpfjfr_enter_registers(struct pt_regs *registers)
{
	struct target_state *state = in_scope();
	struct open_call call = { .arguments = ARGUMENTS(registers) };

	return state ? enter(state, FRAME_AT_ENTRY(registers), &call) : PASS_ON;
}

SEC("kprobe")
int bpfjfr_leave_registers(struct pt_regs *registers)
{
	struct target_state *state = in_scope();

	return state ? leave(state, FRAME_AT_RETURN(registers), RESULT(registers)) : PASS_ON;
}

SEC("tracepoint")
int bpfjfr_enter_tracepoint_record(void *record)
{
	struct target_state *state = in_scope();
	struct open_call call = {};

	if (!state)
		return PASS_ON;
	read_arguments(call.arguments, record + SYSCALL_VALUES);
	return enter(state, 0, &call);
}

SEC("tracepoint")
int bpfjfr_leave_tracepoint_record(void *record)
{
	struct target_state *state = in_scope();

	return state ? leave(state, 0, *(__u64 *)(record + SYSCALL_VALUES)) : PASS_ON;
}
