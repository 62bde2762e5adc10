// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Copies any tracepoint's record. The reader gets its meaning from the format file. */
#include "probe.h"

#define MAX_RECORD 8192
#define MAX_LOCATED 16
#define MAX_LOADED_WORDS 8

const volatile __u32 fixed_size;

/* The members that locate data behind the fixed part, and what their offsets count from. Ends at a 0. */
const volatile __u16 located_at[MAX_LOCATED];
const volatile __u16 located_from[MAX_LOCATED];

/* The bytes that every tracepoint's record starts with. They are not copied. */
enum tracepoint_limit { COMMON_FIELDS = 8 };

EXPORT_TYPE(enum, tracepoint_limit);

struct copy {
	struct header header;
	char fields[MAX_RECORD];
};

EXPORT_TYPE(struct, copy);

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct copy);
} scratch SEC(".maps");

static __always_inline __u64 record_size(const void *record)
{
	__u64 size = fixed_size;

	for (int i = 0; i < MAX_LOCATED && located_at[i]; i++) {
		__u32 location = 0, end;

		bpf_probe_read_kernel(&location, sizeof(location), record + located_at[i]);
		end = located_from[i] + (location & 0xffff) + (location >> 16);
		if (end > size)
			size = end;
	}
	return size;
}

/* A few whole words, as a system call's arguments are, need no helper call. The verifier drops the loads beyond them. */
static __always_inline void copy_fixed(struct copy *copy, const volatile __u64 *record)
{
	if (fixed_size % 8 || fixed_size > 8 * MAX_LOADED_WORDS) {
		bpf_probe_read_kernel(copy->fields, fixed_size - COMMON_FIELDS, (void *)record + COMMON_FIELDS);
		return;
	}
#pragma unroll
	for (int i = COMMON_FIELDS / 8; i < MAX_LOADED_WORDS; i++)
		if (8 * i < fixed_size)
			((__u64 *)copy->fields)[i - COMMON_FIELDS / 8] = record[i];
}

/* The verifier knows this size, so the record is copied once, straight into the ring. */
static __always_inline void send_fixed(struct target_state *state, const void *record)
{
	struct header header = header_of_now();
	struct copy *copy = bpf_ringbuf_reserve(&records, sizeof(copy->header) + fixed_size - COMMON_FIELDS, 0);

	if (!copy) {
		count_drop(state);
		return;
	}
	copy->header = header;
	copy_fixed(copy, record);
	bpf_ringbuf_submit(copy, wakeup());
}

SEC("tracepoint")
int bpfjfr_tracepoint_record(void *record)
{
	struct target_state *state = in_scope();
	struct copy *copy;
	__u32 zero = 0;
	__u64 size;

	if (!state)
		return PASS_ON;
	if (!located_at[0]) {
		send_fixed(state, record);
		return PASS_ON;
	}
	/* The kernel runs one tracepoint program at a time on a CPU. */
	copy = bpf_map_lookup_elem(&scratch, &zero);
	if (!copy)
		return PASS_ON;
	size = (record_size(record) - COMMON_FIELDS) & (MAX_RECORD - 1);
	copy->header = header_of_now();
	if (bpf_probe_read_kernel(copy->fields, size, record + COMMON_FIELDS) ||
	    bpf_ringbuf_output(&records, copy, sizeof(copy->header) + size, wakeup()))
		count_drop(state);
	return PASS_ON;
}
