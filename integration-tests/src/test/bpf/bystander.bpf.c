// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Another process's program, which is loaded but never attached. The loader varies the constant. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

static __noinline int scramble_in_a_subprogram(int value)
{
	return value * bpf_get_prandom_u32();
}

SEC("raw_tp/sys_enter")
int bystander_with_a_long_name(void *context)
{
	return scramble_in_a_subprogram(bpf_get_smp_processor_id() ^ 0x5eed0000);
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
