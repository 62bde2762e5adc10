/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* The records that the stall programs send, and the settings that they share with the collector. */
#pragma once

#include "../core/reads.h"
#include <bpfjfr.h>

#define MAX_FRAMES 32
#define TEXT_BYTES 448

/* Every record starts with one of these. */
enum record_kind {
	RECORD_STALL,
	RECORD_RETRANSMIT,
	RECORD_THREAD_END,
	RECORD_PERIOD_END,
	RECORD_ALERT,
	RECORD_WAIT,
	RECORD_LISTENER,
	RECORD_WAIT_SAMPLE,
	RECORD_WAKEUP,
};

/* The names are those of StallCause.java. */
enum stall_cause { RUN_QUEUE, THROTTLE, PAGE_FAULT, BLOCKED, RECLAIM, STOPPED, CAUSE_COUNT };

enum reclaim_kind { DIRECT_RECLAIM, CGROUP_RECLAIM, NODE_RECLAIM, COMPACTION };

enum stop_kind { BY_SIGNAL, BY_TRACER, BY_FREEZER };

/* The limits that the Java side needs too. */
enum stall_limit {
	MAX_NAME_BYTES = 128,   /* of one part of a path, with its NUL */
	MERGE_GAP_NS = 1000000, /* sleeps with less time on the CPU between them are one stall */
};

/* The names are the ids in WaitKindReader.java. */
enum __attribute__((packed)) wait_cause {
	WAIT_UNKNOWN,
	WAIT_RUN_QUEUE,
	WAIT_THROTTLE,
	WAIT_PAGE_FAULT,
	WAIT_RECLAIM,
	WAIT_STOPPED,
	WAIT_FILE,
	WAIT_SOCKET,
	WAIT_PIPE,
	WAIT_KERNEL_LOCK,
	WAIT_THREAD,
	WAIT_SLEEP,
	WAIT_CAUSE_COUNT,
};

/* The names are those of WaitDetail.java, which says what they mean. */
enum __attribute__((packed)) wait_detail {
	NO_DETAIL,
	CONNECT,
	CONNECT_RETRIED,
	NAGLE,
	PEER_NAGLE,
	FULL_WINDOW,
	FULL_BUFFER,
	RETRANSMIT,
	MORE_DATA,
	NEXT_REQUEST,
	STANDARD_OUTPUT,
	STANDARD_ERROR,
	DIRTY_PAGES,
	WRITE_FAULT,
	MMAP_LOCK,
	INODE_LOCK,
	POSITION_LOCK,
	FILE_LOCK,
	MUTEX,
	RWSEM,
	OWN_THREADS,
	KERNEL_THREADS,
	IDLE_CPU,
};

/* All but the subject of what a wait was for. */
struct wait_kind {
	union {
		struct {
			enum wait_cause cause;
			enum wait_detail detail;
			bool idle, timed_out;
			__s32 syscall; /* -1 outside any */
		};
		__u64 word;
	};
};

/* A process, or one of the JVM's threads, that had a CPU or a lock. */
struct cpu_holder {
	__u32 host_pid; /* 0 if there is no holder */
	__u32 pid;      /* in the JVM's namespace; 0 if outside it */
	char name[TASK_COMM_LEN] __attribute__((aligned(8)));
	bool is_kernel_thread;
};

struct stall_header {
	enum record_kind kind;
	enum stall_cause cause;
	__u32 tid;
	__u32 sleep_count; /* 0 for a cause that is no sleep */
	char thread_name[TASK_COMM_LEN];
	__u64 start_ns, end_ns;
	__u64 sleep_time, longest_sleep;
	struct wait_kind wait;    /* of the longest sleep */
	struct cpu_holder holder; /* of the kernel lock that it waited for */
	bpfjfr_stack_t java_stack;
	/* Between these, the thread's Java stack was that of the stall. */
	__u64 stack_valid_from_ns, stack_valid_until_ns;
	/* Stalls that agree on these two share a total when they are omitted. See throttle.h. */
	__u64 subject_hash;
	__u32 traits;
	__u32 culprit_hash; /* of the one thread or process that is named; 0 if it stands for several */
	__u32 frame_count;
	bool in_progress;
	bool may_be_over_high; /* only its kernel stack tells whether memory.high made it sleep */
};

/*
 * A cause's member has its name in lower case. A number or flag in it fills the event's field of the same name, so
 * throttled_time is throttledTime.
 */
union stall_payload {
	struct {
		struct cpu_holder culprit;
		__u64 culprit_key; /* see struct competitor */
		__u64 culprit_time, cpu_idle_time;
		__u32 cpu;
		bool several_culprits;
	} run_queue;
	struct {
		__u64 throttled_time;
	} throttle;
	struct {
		__u64 address;
	} page_fault;
	struct {
		__s32 syscall; /* -1 outside any */
		bool idle;
	} blocked;
	struct {
		enum reclaim_kind kind;
	} reclaim;
	struct {
		enum stop_kind kind;
	} stopped;
};

enum text_kind {
	NO_TEXT,
	PLAIN_TEXT,
	WHOLE_PATH, /* the names of a path, innermost first, each ended by a NUL */
	PATH_TAIL,  /* likewise, but the outer names did not fit */
	ENDPOINTS,
};

struct endpoints {
	__u8 local[16], remote[16];
	__u16 family, local_port, remote_port, state;
};

/* The file, peer or cgroup that a thread waited for. */
struct subject {
	enum text_kind kind;
	__u32 length;
	union {
		char text[TEXT_BYTES];
		struct endpoints endpoints;
	};
};

/* What the stalls that the throttle left out add up to. See throttle.h. */
struct stall_total {
	__u64 count, time, culprit_time, cpu_idle_time;
};

struct stall {
	struct stall_header header;
	struct stall_total omitted; /* zero, but in the map of that name */
	union stall_payload payload;
	struct subject subject;
	__u64 kernel_stack[MAX_FRAMES];
};

struct retransmit {
	enum record_kind kind;
	__u32 padding;
	__u64 time_ns;
	struct endpoints endpoints;
};

struct alert {
	enum record_kind kind;
	__u32 watch_ns;
};

/* Each has a list of its own, so that none crowds out another. The names are those of WaitGroup.java. */
enum wait_group { GROUP_BUSY, GROUP_NESTED, GROUP_OUTERMOST, GROUP_COUNT };

struct wait_list {
	__u64 shortest_ns;
	__u32 allowance; /* waits in a period; 0 for none */
	__u32 count;
};

struct listed_wait {
	enum record_kind kind;
	__u32 tid, target;
	__u32 waker; /* 0 if none is known */
	__u64 since_ns, until_ns;
	__u32 continues; /* see struct wait */
	enum wait_group group;
};

/* A wait with the Java stack of the thread that waited, or for RECORD_WAKEUP, of the one that ended it. */
struct sampled_wait {
	enum record_kind kind;
	__u32 tid, target, waker;
	__u64 since_ns, until_ns;
	bpfjfr_stack_t java_stack;
	char thread_name[TASK_COMM_LEN]; /* of the thread with that stack */
};

struct listener {
	enum record_kind kind;
	__u32 drops, backlog, closed;
	__u64 sock;
	struct endpoints endpoints;
};

EXPORT_TYPE(struct, listed_wait);
EXPORT_TYPE(struct, sampled_wait);
EXPORT_TYPE(struct, listener);
EXPORT_TYPE(enum, stall_limit);
EXPORT_TYPE(struct, retransmit);
EXPORT_TYPE(struct, alert);

#define RING_BYTES (2 << 20)

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, RING_BYTES);
} records SEC(".maps");

#define ADDRESS_BATCH 16
#define LENGTH_CLASSES 96

/* How often stacks are copied. The collector sets the rates, and one without an interval is off. See JavaStacks.java. */
struct stack_rates {
	struct bpfjfr_rate stalls[LENGTH_CLASSES / 8]; /* by length, so that short stalls crowd out no long one */
	struct bpfjfr_rate samples;
	struct bpfjfr_rate samples_by_target[64];
	struct bpfjfr_rate nested_wakeups, outermost_wakeups;
	struct bpfjfr_rate reader_wakeups;
};

/* The collector begins a period each second, by zeroing these. */
struct period_counts {
	__u32 sent_stalls[LENGTH_CLASSES];
	__u32 sent_retransmits;
	__u32 subjects[CAUSE_COUNT]; /* that have a total of their own */
};

/* The collector maps this. The JVM never gets it, for it holds kernel addresses. */
struct {
	__u64 thresholds[CAUSE_COUNT];
	__u32 allowances[CAUSE_COUNT]; /* records in a period, of all the causes that have one; 0 for no limit */
	__u32 retransmit_allowance;
	__u32 period;
	__u64 omitted_retransmits;
	__u64 dropped;
	__u64 untracked; /* how often a thread got no slot */
	__u64 next_alert_ns;
	__u64 jvm_credentials, jvm_namespace;
	__u32 jvm_level;
	__u32 scan_resets;              /* see bpfjfr_scan */
	__u64 addresses[ADDRESS_BATCH]; /* for bpfjfr_symbols or bpfjfr_listeners */
	struct wait_list lists[GROUP_COUNT];
	__u64 alert_interval_ns;
	struct period_counts counts;
	struct stack_rates rates;
	__u32 copies_on_resume; /* whether a hook serves the requests of java_stacks.h */
	__u32 alerts;           /* whether the JVM must take some stacks itself */
} shared;

const volatile __u32 jvm_pid;
const volatile bool record_idle;

/* Waking the reader costs microseconds, so it is left to its timer unless the ring is filling up. */
static __always_inline __u64 wakeup_flag(void)
{
	return bpf_ringbuf_query(&records, BPF_RB_AVAIL_DATA) > RING_BYTES / 8 ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP;
}

static __always_inline bool try_to_send(void *record, __u64 size)
{
	return !bpf_ringbuf_output(&records, record, size, wakeup_flag());
}

static __always_inline void send(void *record, __u64 size)
{
	if (!try_to_send(record, size))
		__sync_fetch_and_add(&shared.dropped, 1);
}

#define MIN_ALERT_INTERVAL_NS 2000000ULL
#define MAX_ALERT_INTERVAL_NS (256 * MIN_ALERT_INTERVAL_NS)
#define ALERT_BURST_NS 40000000ULL

/*
 * Tells the JVM that a thread may be starting to stall, so that it polls the slots for watch_ns and takes Java stacks.
 * Each alert costs a wake-up, so the interval to the next one grows while they come in a burst. After a long interval
 * the JVM polls for twice as long, which covers the time that the next alert takes to reach it.
 */
static __always_inline void alert(__u64 now)
{
	struct alert alert = { RECORD_ALERT };
	__u64 interval = MIN_ALERT_INTERVAL_NS;

	if (!shared.alerts || now < shared.next_alert_ns)
		return;
	if (now - shared.next_alert_ns < ALERT_BURST_NS)
		interval = shared.alert_interval_ns < MAX_ALERT_INTERVAL_NS ? 4 * shared.alert_interval_ns :
									     MAX_ALERT_INTERVAL_NS;
	shared.alert_interval_ns = interval;
	shared.next_alert_ns = now + interval;
	alert.watch_ns = interval > ALERT_BURST_NS ? 2 * interval : interval;
	bpf_ringbuf_output(&records, &alert, sizeof(alert), BPF_RB_FORCE_WAKEUP);
}

static __always_inline __u64 threshold_of(__u64 cause)
{
	/* Keeps the compiler from checking one copy of the index and using another, which the verifier refuses. */
	asm volatile("" : "+r"(cause));
	return cause < CAUSE_COUNT ? shared.thresholds[cause] : ~0ULL;
}

static __always_inline __u64 elapsed(__u64 from, __u64 to)
{
	return to > from ? to - from : 0;
}

static __always_inline __u64 smaller(__u64 a, __u64 b)
{
	return a < b ? a : b;
}

static __always_inline __u64 mix(__u64 hash, __u64 word)
{
	return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
}
