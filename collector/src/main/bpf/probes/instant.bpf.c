// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* One program for each kind of context, named after it. Only one is loaded. */
#include "probe.h"

#define MAX_FRAMES 48

struct sample {
	struct hit hit;
	__u64 frame_count;
	__u64 frames[MAX_FRAMES];
};

EXPORT_TYPE(struct, sample);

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
	struct target_state *state = in_scope();
	__u64 none[MAX_ARGUMENTS] = {};
	struct sample *sample;
	struct header header;
	long bytes;

	if (!state)
		return 0;
	header = header_of_now();
	sample = bpf_ringbuf_reserve(&records, sizeof(*sample), 0);
	if (!sample) {
		count_drop(state);
		return 0;
	}
	describe_hit(&sample->hit, header, none, 0);
	bytes = bpf_get_stack(context, sample->frames, sizeof(sample->frames), 0);
	sample->frame_count = bytes > 0 ? bytes / sizeof(*sample->frames) : 0;
	bpf_ringbuf_submit(sample, wakeup());
	return 0;
}
