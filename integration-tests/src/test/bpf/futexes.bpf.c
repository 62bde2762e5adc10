// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Every JVM thread, Java or not, soon calls futex(2). */
#include "test.h"

struct call {
	__u64 when;
	__u64 who;
};

KEEP_TYPE(call);
RING(calls, 1 << 22);

SEC("tp/syscalls/sys_enter_futex")
int on_futex(void *context)
{
	struct call call = { bpf_ktime_get_ns(), bpf_get_current_pid_tgid() };

	if (is_target())
		bpf_ringbuf_output(&calls, &call, sizeof(call), 0);
	return 1;
}
