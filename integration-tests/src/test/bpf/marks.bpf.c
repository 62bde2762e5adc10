// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Sends each marked call through a ring buffer and through a perf buffer. */
#include "test.h"

struct mark {
	__u64 timestamp_ns;
	__u32 tid;
	__u32 number;
};

struct sample {
	__u32 number;
};

KEEP_TYPE(mark);
KEEP_TYPE(sample);
RING(marks, 1 << 22);
RING(untyped, 1 << 22);
PERF_ARRAY(samples);

SEC("tp/syscalls/sys_enter_lseek")
int on_lseek(struct syscall_entry *call)
{
	__s64 number = mark_of(call->args[1]);
	struct mark mark = { bpf_ktime_get_ns(), bpf_get_current_pid_tgid(), number };

	if (number < 0)
		return 1;
	bpf_ringbuf_output(&marks, &mark, sizeof(mark), 0);
	bpf_ringbuf_output(&untyped, &mark.number, sizeof(mark.number), 0);
	bpf_perf_event_output(call, &samples, BPF_F_CURRENT_CPU, &mark.number, sizeof(mark.number));
	return 1;
}
