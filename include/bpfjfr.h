/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/*
 * Ring buffers whose drops bpfjfr reports exactly, as bpf.DataLoss. The kernel does not count them.
 * Include this after <linux/bpf.h> or vmlinux.h. Under any other loader, the ring is an ordinary one.
 *
 *   BPFJFR_RING(events, 1 << 20);
 *
 *   struct event *event = bpfjfr_reserve(events, sizeof(*event));    then bpf_ringbuf_submit() as usual
 *   bpfjfr_output(events, &record, sizeof(record), 0);
 */
#pragma once

#include <bpf/bpf_helpers.h>

/* Declares a ring buffer and its drop counter. The agent finds the counter by its name, bpfjfr_drops_NAME. */
#define BPFJFR_RING(name, bytes)                    \
	struct {                                    \
		__uint(type, BPF_MAP_TYPE_ARRAY);   \
		__uint(max_entries, 1);             \
		__type(key, __u32);                 \
		__type(value, __u64);               \
	} bpfjfr_drops_##name SEC(".maps");         \
	struct {                                    \
		__uint(type, BPF_MAP_TYPE_RINGBUF); \
		__uint(max_entries, bytes);         \
	} name SEC(".maps")

/* Counts a record as lost. The macros below call this; so can a program that drops a record for its own reasons. */
#define bpfjfr_count_drop(name) bpfjfr__increment(&bpfjfr_drops_##name)

/* Like bpf_ringbuf_reserve(), but counts a failure as a drop. */
#define bpfjfr_reserve(name, size)                                          \
	({                                                                  \
		void *bpfjfr__record = bpf_ringbuf_reserve(&name, size, 0); \
		if (!bpfjfr__record)                                        \
			bpfjfr_count_drop(name);                            \
		bpfjfr__record;                                             \
	})

/* Like bpf_ringbuf_output(), but counts a failure as a drop. */
#define bpfjfr_output(name, data, size, flags)                                      \
	({                                                                          \
		long bpfjfr__result = bpf_ringbuf_output(&name, data, size, flags); \
		if (bpfjfr__result)                                                 \
			bpfjfr_count_drop(name);                                    \
		bpfjfr__result;                                                     \
	})

static __always_inline void bpfjfr__increment(void *counter)
{
	__u32 first = 0;
	__u64 *count = bpf_map_lookup_elem(counter, &first);

	if (count)
		__sync_fetch_and_add(count, 1);
}
