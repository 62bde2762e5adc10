// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* A member of every kind, each a function of the call's number. AllTypesIT computes the same in Java. */
#include "test.h"

typedef __u16 port_t;
enum __attribute__((packed)) small { TINY = 1, LITTLE = 200 };
enum sign { BELOW = -3, LEVEL = 0, ABOVE = 3 };

struct point {
	__s16 x;
	__u8 y;
	char tag[3];
};

struct event {
	union {
		__u32 whole;
		__u8 bytes[4];
	};
	__u32 tid;
	__u64 start_ns;
	__u64 duration_ns;
	__s8 s8;
	__u8 u8;
	__s16 s16;
	port_t u16;
	bool flag;
	enum small small;
	__s32 s32;
	__u32 u32;
	__s64 s64;
	__u64 u64;
	void *pointer;
	unsigned __int128 u128;
	__u32 a : 1, b : 2;
	int c : 5;
	__u64 wide : 40;
	enum sign sign;
	enum sign unlisted;
	char text[8];
	char full[4];
	__s32 list[3];
	struct {
		struct point at;
		__u64 big;
	} nested;
	struct point points[2];
	int new;
	int duration;
};

KEEP_TYPE(event);
RING(events, 1 << 25);

SEC("tracepoint/syscalls/sys_enter_lseek")
int on_lseek(struct syscall_entry *call)
{
	__s64 n = mark_of(call->args[1]);
	struct event *e;

	if (n < 0)
		return 1;
	e = bpf_ringbuf_reserve(&events, sizeof(*e), 0);
	if (!e)
		return 1;
	e->whole = n;
	e->tid = bpf_get_current_pid_tgid();
	e->start_ns = bpf_ktime_get_ns();
	e->duration_ns = n + 1;
	e->s8 = n;
	e->u8 = n;
	e->s16 = -n;
	e->u16 = n;
	e->flag = n & 1;
	e->small = n & 1 ? LITTLE : TINY;
	e->s32 = -n;
	e->u32 = ~n;
	e->s64 = -n * 1000000007;
	e->u64 = ~n;
	e->pointer = (void *)(0xffff800000000000 + n);
	e->u128 = (unsigned __int128)n << 64 | 7;
	e->a = n;
	e->b = n >> 1;
	e->c = -3;
	e->wide = n << 20;
	e->sign = n & 1 ? BELOW : ABOVE;
	e->unlisted = -n - 4;
	__builtin_memcpy(e->text, "hi\0junk", 8);
	__builtin_memcpy(e->full, "full", 4);
	e->full[0] = 'a' + (n & 15);
	e->list[0] = n;
	e->list[1] = -n;
	e->list[2] = 3;
	e->nested.at = (struct point){ -2, n, "\"" };
	e->nested.big = n << 33;
	e->points[0] = (struct point){ 1, 2, "p" };
	e->points[1] = e->nested.at;
	e->new = n;
	e->duration = 9;
	bpf_ringbuf_submit(e, 0);
	return 1;
}
