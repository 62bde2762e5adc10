// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Sends each marked call with its Java stack: through a ring, a perf buffer, and beside a member of the same name. */
#include "test.h"
#include <bpfjfr.h>

struct seek {
	__u64 offset;
	bpfjfr_stack_t stack;
};

struct sample {
	bpfjfr_stack_t stack;
	__u64 offset;
};

struct rival {
	__u64 offset;
	__u64 javaStack;
	bpfjfr_stack_t callers;
};

KEEP_TYPE(seek);
KEEP_TYPE(sample);
KEEP_TYPE(rival);

RING(seeks, 1 << 20);
RING(rivals, 1 << 20);
PERF_ARRAY(samples);

SEC("tp/syscalls/sys_enter_lseek")
int on_lseek(struct syscall_entry *call)
{
	__u64 offset = call->args[1];

	if (mark_of(offset) >= 0) {
		struct seek seek = { offset, bpfjfr_java_stack() };
		struct sample sample = { bpfjfr_java_stack(), offset };
		struct rival rival = { offset, 7, bpfjfr_java_stack() };

		bpf_ringbuf_output(&seeks, &seek, sizeof(seek), 0);
		bpf_perf_event_output(call, &samples, BPF_F_CURRENT_CPU, &sample, sizeof(sample));
		bpf_ringbuf_output(&rivals, &rival, sizeof(rival), 0);
	}
	return 1;
}
