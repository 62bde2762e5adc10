// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Apart from the other probes, because libbpf's header brings maps of its own. */
#include "probe.h"
#include <bpf/usdt.bpf.h>

SEC("usdt")
int bpfjfr_usdt(struct pt_regs *registers)
{
	struct target_state *state = in_scope();
	__u64 arguments[MAX_ARGUMENTS];

	if (!state)
		return PASS_ON;
#pragma unroll
	for (int i = 0; i < MAX_ARGUMENTS; i++)
		if (bpf_usdt_arg(registers, i, (long *)&arguments[i]))
			arguments[i] = ABSENT;
	report(state, arguments, 0);
	return PASS_ON;
}
