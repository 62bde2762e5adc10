/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* For programs that report which kind of probe saw a marked call. Registers are x86-64's or arm64's. */
#pragma once

#include "test.h"

#ifdef __TARGET_ARCH_x86
#define SECOND_ARGUMENT 13
#define RESULT 10
#define LSEEK 8
#else
#define SECOND_ARGUMENT 1
#define RESULT 0
#define LSEEK 62
#endif

struct hit {
	char probe[16];
	__u32 tid;
	__u32 number;
};

KEEP_TYPE(hit);
RING(hits, 1 << 20);

#define HIT(name, offset)                                                          \
	({                                                                         \
		__s64 number = mark_of(offset);                                    \
		struct hit hit = { name, bpf_get_current_pid_tgid(), number };     \
		if (number >= 0)                                                   \
			bpf_ringbuf_output(&hits, &hit, sizeof(hit), 0);           \
		1;                                                                 \
	})

static __always_inline __u64 saved_register(__u64 registers, int index)
{
	__u64 value = 0;

	bpf_probe_read_kernel(&value, sizeof(value), (__u64 *)registers + index);
	return value;
}
