// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* See EmptyPrograms.java. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define EMPTY(section, name) \
	SEC(section)         \
	int name(void *context) { return 0; }

EMPTY("tp_btf/sched_switch", bench_switch)
EMPTY("tp_btf/sched_waking", bench_waking)
EMPTY("tp_btf/sched_wakeup", bench_wakeup)
EMPTY("tp_btf/sched_exit_tp", bench_resume)
EMPTY("tracepoint/syscalls/sys_enter_lseek", bench_seek)

char LICENSE[] SEC("license") = "Dual MIT/GPL";
