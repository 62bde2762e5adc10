/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* A thread's latest page fault. If it then sleeps at that instruction, outside a system call, it waits for that page. */
#pragma once

#include "sleeping.h"

struct fault {
	__u64 address, instruction;
	__u32 tid;
	bool is_write;
};

/* Before Linux 6.1 a perf_event program may not use the threads' map, so a fault stays here until the next switch. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct fault);
} faults SEC(".maps");

static __always_inline struct fault *latest_fault(void)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(&faults, &zero);
}

static __always_inline int note_fault(__u64 address, __u64 instruction, bool is_write)
{
	__u64 ids = bpf_get_current_pid_tgid();
	struct fault *fault = ids >> 32 == jvm_pid ? latest_fault() : NULL;

	if (fault)
		*fault = (struct fault){ address, instruction, ids, is_write };
	return 0;
}

static __always_inline void take_fault(struct thread *thread)
{
	struct fault *fault = latest_fault();

	if (fault && fault->tid == thread->key) {
		thread->fault_address = fault->address;
		thread->fault_instruction = fault->instruction;
		thread->fault_is_write = fault->is_write;
		fault->tid = 0;
	}
}

#if defined(__TARGET_ARCH_x86)

#define X86_PF_WRITE 2

SEC("tp_btf/page_fault_user")
int bpfjfr_page_fault(__u64 *args)
{
	return note_fault(args[0], ((saved_registers *)args[1])->ip, args[2] & X86_PF_WRITE);
}

#else

/* arm64 has no tracepoint for faults, but a perf event with a period of one. It does not tell writes from reads. */
struct fault_sample {
	__u64 regs[31], sp, pc, pstate;
	__u64 period, address;
};

SEC("perf_event")
int bpfjfr_page_fault(struct fault_sample *sample)
{
	return note_fault(sample->address, sample->pc, false);
}

#endif
