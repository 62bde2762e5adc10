// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* One program for each kind of context, named after it. Only one is loaded. */
#include "probe.h"

SEC("kprobe")
int bpfjfr_registers(struct pt_regs *registers)
{
	struct target_state *state = in_scope();
	__u64 arguments[] = ARGUMENTS(registers);

	if (state)
		report(state, arguments, RESULT(registers));
	return PASS_ON;
}

static __always_inline int report_array(void *array)
{
	struct target_state *state = in_scope();
	__u64 arguments[MAX_ARGUMENTS] = {};

	if (!state)
		return 0;
	read_arguments(arguments, array);
	report(state, arguments, 0);
	return 0;
}

SEC("raw_tp")
int bpfjfr_raw_arguments(void *context)
{
	return report_array(context);
}

SEC("fentry")
int bpfjfr_typed_arguments(void *context)
{
	return report_array(context);
}

SEC("perf_event")
int bpfjfr_sample(void *context)
{
	return report_array(context);
}
