/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/*
 * What the programs behind probe= share. Each target gets its own copy of an object, with its own settings; the maps
 * are common to all the targets of one probe=. See ProbeObjects.java.
 */
#pragma once

#include "../core/base.h"
#include "registers.h"
#include <bpfjfr.h>

#define MAX_ARGUMENTS 6
#define WAKE_WINDOW 8192

/* What programs on trace events return. With 0, perf and every other listener on the host would lose the event. */
#define PASS_ON 1

const volatile __u32 target;
const volatile __u32 jvm_pid;
const volatile bool whole_host;
const volatile bool copies_stacks;
const volatile __u32 wake_after_bytes;

/* How many bits of each argument, and last of the result, mean something. Negative if signed. */
const volatile __s8 widths[MAX_ARGUMENTS + 1];

struct header {
	__u64 start_ns;
	__u32 tid;
	__u32 target;
	bpfjfr_stack_t java_stack; /* last, where a tracepoint's record has the common fields that are not copied */
};

struct hit {
	struct header header;
	__s64 kernel_stack; /* a Shape.Text that is absent, until the collector has named a sample's frames */
	__s64 arguments[MAX_ARGUMENTS];
	__s64 result;
};

EXPORT_TYPE(struct, hit);

struct target_state {
	__u64 dropped;
	__u64 epoch; /* 0 while no recording wants the events, and different each time that one does */
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} records SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct target_state);
} targets SEC(".maps");

static __always_inline bool is_agent_thread(void)
{
	union {
		char text[TASK_COMM_LEN];
		__u64 start;
	} name, prefix = { "bpfjfr-" };

	bpf_get_current_comm(name.text, sizeof(name.text));
	return name.start << 8 == prefix.start << 8;
}

/* The target's state if the current thread is to be recorded, else NULL. */
static __always_inline struct target_state *in_scope(void)
{
	bool in_jvm = bpf_get_current_pid_tgid() >> 32 == jvm_pid;
	struct target_state *state;
	__u32 key = target;

	if (in_jvm ? is_agent_thread() : !whole_host)
		return NULL;
	state = bpf_map_lookup_elem(&targets, &key);
	return state && state->epoch ? state : NULL;
}

static __always_inline void count_drop(struct target_state *state)
{
	__sync_fetch_and_add(&state->dropped, 1);
}

/* A global function, so that the verifier goes through it once. */
__noinline bpfjfr_stack_t java_stack(void)
{
	return bpfjfr_java_stack();
}

/* In a flood most events get no stack, which this tells without a call. */
static __always_inline bool is_stack_due(__u64 now)
{
	__u32 first = 0;
	struct bpfjfr_stack_settings *settings = copies_stacks ? bpf_map_lookup_elem(&bpfjfr_stack_settings, &first) : NULL;

	return settings && bpfjfr__is_due(&settings->rate, now);
}

static __always_inline struct header header_between(__u64 start_ns, __u64 now)
{
	return (struct header){ start_ns, bpf_get_current_pid_tgid(), target, is_stack_due(now) ? java_stack() : 0 };
}

static __always_inline struct header header_of_now(void)
{
	__u64 now = bpf_ktime_get_ns();

	return header_between(now, now);
}

/* Waking the reader costs the traced thread microseconds, so that is left to a timer until the ring passes a mark. */
static __always_inline __u64 wakeup(void)
{
	__u64 past_mark = bpf_ringbuf_query(&records, BPF_RB_AVAIL_DATA) - wake_after_bytes;

	return past_mark < WAKE_WINDOW ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP;
}

static __always_inline __s64 narrow(__u64 value, int index)
{
	int width = widths[index];

	if (width < 0)
		return (__s64)(value << (64 + width)) >> (64 + width);
	return width ? value << (64 - width) >> (64 - width) : ABSENT;
}

/* Copies as many arguments from an array as the probe has. */
static __always_inline void read_arguments(__u64 *values, const void *array)
{
#pragma unroll
	for (int i = 0; i < MAX_ARGUMENTS; i++)
		if (widths[i])
			bpf_probe_read_kernel(&values[i], sizeof(*values), array + i * sizeof(*values));
}

static __always_inline void describe_hit(struct hit *hit, struct header header, const __u64 *arguments, __u64 result)
{
	hit->header = header;
	hit->kernel_stack = -1;
#pragma unroll
	for (int i = 0; i < MAX_ARGUMENTS; i++)
		hit->arguments[i] = narrow(arguments[i], i);
	hit->result = narrow(result, MAX_ARGUMENTS);
}

static __always_inline void report(struct target_state *state, const __u64 *arguments, __u64 result)
{
	struct header header = header_of_now();
	struct hit *hit = bpf_ringbuf_reserve(&records, sizeof(*hit), 0);

	if (!hit) {
		count_drop(state);
		return;
	}
	describe_hit(hit, header, arguments, result);
	bpf_ringbuf_submit(hit, wakeup());
}
