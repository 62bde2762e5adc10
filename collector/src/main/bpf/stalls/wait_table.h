/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* The totals of each thread's waits, and what they waited for. The JVM maps this table. See WaitTable.java. */
#pragma once

#include "records.h"

enum wait_limit {
	WAIT_TARGETS = 1024, /* the first entries of the table */
	WAIT_ROWS = 8192,    /* the others, by slot. The threads of all further slots share row 0 */
	ROW_TOTALS = 31,
	/* A target's id is its index, its cause, whether it is idle, and a generation. Generation 0 means "other". */
	ID_CAUSE_SHIFT = 10,
	ID_IDLE_SHIFT = 14,
	ID_GENERATION_SHIFT = 15,
	USE_TICK_SHIFT = 20, /* a total's last use is kept to about a millisecond */
};

/* A row begins with one "other" total for each cause, and one for waits for work. */
#define OTHER_TOTALS (WAIT_CAUSE_COUNT + 1)

struct wait_total {
	__u32 target; /* its id */
	__u32 count;
	__u64 time;
};

/* The totals only grow. One that gives its place to another target is added to its "other". */
struct wait_row {
	__u32 version; /* a sequence lock */
	__u32 padding;
	__u64 until_ns; /* the end of the latest wait that it holds */
	struct wait_total totals[ROW_TOTALS];
};

struct wait_target {
	__u32 id; /* 0 while it is written */
	struct wait_kind kind;
	struct subject subject;
};

union wait_entry {
	struct wait_target target;
	struct wait_row row;
};

EXPORT_TYPE(enum, wait_limit);

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, WAIT_TARGETS + WAIT_ROWS);
	__type(key, __u32);
	__type(value, union wait_entry);
} waits SEC(".maps");

static __always_inline struct wait_target *target_at(__u32 index)
{
	return bpf_map_lookup_elem(&waits, &index);
}

static __always_inline struct wait_row *row_of(__u32 slot)
{
	__u32 index = WAIT_TARGETS + (slot < WAIT_ROWS ? slot : 0);

	return bpf_map_lookup_elem(&waits, &index);
}

static __always_inline void step_version(__u32 *version)
{
	asm volatile("" ::: "memory");
	*(volatile __u32 *)version += 1;
	asm volatile("" ::: "memory");
}

__noinline int clear_row(__u32 slot)
{
	struct wait_row *row = slot && slot < WAIT_ROWS ? row_of(slot) : NULL;

	if (!row)
		return 0;
	step_version(&row->version);
	row->until_ns = 0;
	__builtin_memset(row->totals, 0, sizeof(row->totals));
	step_version(&row->version);
	return 0;
}
