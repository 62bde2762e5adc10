// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Each getpgid(2) writes a record to two small rings that count their drops, and to a perf buffer. */
#include "test.h"
#include <bpfjfr.h>

struct call {
	__u64 timestamp_ns;
	__u32 tid;
	__u32 unused;
};

KEEP_TYPE(call);
BPFJFR_RING(reserved, 1 << 14);
BPFJFR_RING(copied, 1 << 14);
PERF_ARRAY(sampled);

SEC("tp/syscalls/sys_enter_getpgid")
int on_getpgid(void *context)
{
	struct call call = { bpf_ktime_get_ns(), bpf_get_current_pid_tgid() }, *slot;

	if (!is_target())
		return 1;
	slot = bpfjfr_reserve(reserved, sizeof(*slot));
	if (slot) {
		*slot = call;
		bpf_ringbuf_submit(slot, 0);
	}
	bpfjfr_output(copied, &call, sizeof(call), 0);
	bpf_perf_event_output(context, &sampled, BPF_F_CURRENT_CPU, &call, sizeof(call));
	return 1;
}
