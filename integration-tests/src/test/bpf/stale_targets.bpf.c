// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Written for other kernels: only one of these exists. */
#include "hits.h"

SEC("kprobe/sys_write")
int old_syscall(void *context)
{
	return 1;
}

SEC("kprobe/vfs_wriet")
int misspelled(void *context)
{
	return 1;
}

SEC("tp/syscalls/sys_enter_lseak")
int no_tracepoint(void *context)
{
	return 1;
}

SEC("tp/syscalls/sys_enter_lseek")
int valid(struct syscall_entry *call)
{
	return HIT("tracepoint", call->args[1]);
}
