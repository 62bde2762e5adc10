// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
#include "hits.h"

SEC("tracepoint/syscalls/sys_enter_lseek")
int classic(struct syscall_entry *call)
{
	return HIT("tracepoint", call->args[1]);
}

SEC("raw_tp/sys_enter")
int raw(__u64 *args)
{
	return args[1] == LSEEK ? HIT("raw_tp", saved_register(args[0], SECOND_ARGUMENT)) : 0;
}

SEC("tp_btf/sys_exit")
int typed(__u64 *args)
{
	HIT("tp_btf", args[1]);
	return 0;
}
