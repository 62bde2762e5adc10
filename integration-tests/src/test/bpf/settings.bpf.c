// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Echoes a global of each kind and section. */
#include "test.h"

enum mode { SLOW, FAST };

const volatile __s16 small = 1;
const volatile bool enabled;
const volatile enum mode mode;
const volatile char label[8];
const volatile __u8 list[3];
__u64 initialised = 5;
__u32 zeroed;
PERF_ARRAY(counters);

struct echo {
	__u64 initialised;
	__u64 counter;
	__u32 zeroed;
	enum mode mode;
	char label[8];
	__s16 small;
	bool enabled;
	__u8 list[3];
};

KEEP_TYPE(echo);
RING(echos, 4096);

SEC("tp/syscalls/sys_enter_lseek")
int on_lseek(struct syscall_entry *call)
{
	struct echo *echo = mark_of(call->args[1]) < 0 ? NULL : bpf_ringbuf_reserve(&echos, sizeof(*echo), 0);

	if (!echo)
		return 1;
	echo->initialised = initialised;
	echo->counter = bpf_perf_event_read(&counters, BPF_F_CURRENT_CPU);
	echo->zeroed = zeroed;
	echo->mode = mode;
	echo->small = small;
	echo->enabled = enabled;
	for (int i = 0; i < 8; i++)
		echo->label[i] = label[i];
	for (int i = 0; i < 3; i++)
		echo->list[i] = list[i];
	bpf_ringbuf_submit(echo, 0);
	return 1;
}
