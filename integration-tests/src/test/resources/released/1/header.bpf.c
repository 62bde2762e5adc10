// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Uses every macro of this release's bpfjfr.h. Each lseek of the JVM to offset 4711 gives two records and one drop. */
#include <linux/bpf.h>
#include "bpfjfr.h"

struct seek {
	__u64 offset;
};

const struct seek *unused;
const volatile __u32 target_pid;

BPFJFR_RING(seeks, 1 << 16);

SEC("tp/syscalls/sys_enter_lseek")
int on_lseek(__u64 *record)
{
	struct seek seek = { record[3] }, *reserved;

	if (bpf_get_current_pid_tgid() >> 32 != target_pid || seek.offset != 4711)
		return 1;
	bpfjfr_output(seeks, &seek, sizeof(seek), 0);
	reserved = bpfjfr_reserve(seeks, sizeof(*reserved));
	if (reserved) {
		*reserved = seek;
		bpf_ringbuf_submit(reserved, 0);
	}
	bpfjfr_count_drop(seeks);
	bpf_printk("seek");
	return 1;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
