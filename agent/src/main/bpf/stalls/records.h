/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* What the stall programs send. StallRecord.java mirrors these structs. */
#pragma once

#include "../kernel.h"

#define MAX_FRAMES 32
#define TEXT_BYTES 448

enum kind { QUEUE_WAIT, THROTTLE, PAGE_FAULT, BLOCKED, RECLAIM, CAUSES, RETRANSMIT = CAUSES, THREAD_END, ALERT };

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

struct holder {
	__u32 id;  /* a host pid, or for one of the JVM's threads its host tid */
	__u32 pid; /* in the JVM's namespace; 0 if outside it */
	char name[TASK_COMM_LEN];
};

struct stall {
	__u32 kind;
	__u32 tid;
	char name[TASK_COMM_LEN];
	__u64 start, end;
	/* Between these, the thread's Java stack was that of the stall. */
	__u64 still_since, still_until;
	/* The part of the stall that was spent asleep, throttled, or behind the culprit. */
	__u64 part;
	__u64 address;
	__u32 sleep_count;
	__s32 number; /* of the system call, the CPU or the kind of reclaim */
	struct holder culprit;
	__u8 in_progress, idle, text_kind, frames;
	__u32 text_length;
	__u64 stack[MAX_FRAMES];
	union {
		char text[TEXT_BYTES];
		struct endpoints endpoints;
	};
};

struct retransmit {
	__u32 kind, padding;
	__u64 time;
	struct endpoints endpoints;
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 2 << 20);
} records SEC(".maps");

#define SYMBOL_BATCH 16

/* Mapped by the collector alone. */
struct {
	__u64 thresholds[CAUSES];
	__u64 dropped;
	__u64 untracked;
	__u64 next_alert;
	__u64 jvm_credentials, jvm_namespace;
	__u32 jvm_level;
	__u32 forgetting;
	__u64 unnamed[SYMBOL_BATCH];
	__u64 silence;
} shared;

const volatile __u32 jvm_pid;
const volatile bool record_idle;

/* A wake-up costs microseconds, so the reader's timer fetches records unless the ring is filling up. */
static __always_inline void send(void *record, __u64 size)
{
	bool filling = bpf_ringbuf_query(&records, BPF_RB_AVAIL_DATA) > 256 << 10;

	if (bpf_ringbuf_output(&records, record, size, filling ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP))
		__sync_fetch_and_add(&shared.dropped, 1);
}

#define SHORTEST_SILENCE_NS 2000000ULL
#define LONGEST_SILENCE_NS (256 * SHORTEST_SILENCE_NS)
#define IN_A_ROW_NS 40000000ULL

struct alert {
	__u32 kind, watch_ns;
};

/*
 * A thread may be starting to stall. Whoever takes Java stacks then watches the slots, and no alert follows for that
 * long. The silence grows while alerts come in a row, and the watch then outlasts it, so that the next is not waited for.
 */
static __always_inline void alert(__u64 now)
{
	struct alert alert = { ALERT };
	__u64 silence = SHORTEST_SILENCE_NS;

	if (now < shared.next_alert)
		return;
	if (now - shared.next_alert < IN_A_ROW_NS)
		silence = shared.silence < LONGEST_SILENCE_NS ? 4 * shared.silence : LONGEST_SILENCE_NS;
	shared.silence = silence;
	shared.next_alert = now + silence;
	alert.watch_ns = silence > IN_A_ROW_NS ? 2 * silence : silence;
	bpf_ringbuf_output(&records, &alert, sizeof(alert), BPF_RB_FORCE_WAKEUP);
}

static __always_inline __u64 threshold_of(__u64 cause)
{
	asm volatile("" : "+r"(cause));
	return cause < CAUSES ? shared.thresholds[cause] : ~0ULL;
}
