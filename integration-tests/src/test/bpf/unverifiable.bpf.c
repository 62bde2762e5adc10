// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
#include "test.h"

RING(events, 4096);

SEC("tp/syscalls/sys_enter_lseek")
int careless(void *context)
{
	__u64 *unchecked = bpf_ringbuf_reserve(&events, 8, 0);

	*unchecked = 42;
	bpf_ringbuf_submit(unchecked, 0);
	return 1;
}
