// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Each call writes 64 large records to each buffer, faster than any reader could take them. */
#include "test.h"

struct big {
	char text[16384];
} big;

RING(ring, 1 << 16);
PERF_ARRAY(perf);

SEC("tp/syscalls/sys_enter_lseek")
int on_lseek(struct syscall_entry *call)
{
	if (mark_of(call->args[1]) < 0)
		return 1;
	for (int i = 0; i < 64; i++) {
		bpf_ringbuf_output(&ring, &big, sizeof(big), 0);
		bpf_perf_event_output(call, &perf, BPF_F_CURRENT_CPU, &big, sizeof(big));
	}
	return 1;
}
