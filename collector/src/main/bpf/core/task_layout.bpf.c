// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Finds the offsets in the kernel's structs that bpfjfr_java_stack() needs. See TaskLayout.java. */
#include "saved_registers.h"

/* The members of struct bpfjfr_task_layout. */
struct task_layout {
	__u32 robust_list, stack, registers, pc, sp, fp, lr, bcp;
};

EXPORT_TYPE(struct, task_layout);

SEC("iter/task")
int bpfjfr_task_layout(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	saved_registers *saved = NULL, *pointer;
	struct task_layout layout;
	__u64 address = 0;

	if (!task || context->meta->seq_num)
		return 0;
	if (bpf_core_field_exists(task->robust_list))
		layout.robust_list = bpf_core_field_offset(task->robust_list);
	else
		layout.robust_list = bpf_core_field_offset(task->futex.robust_list);
	layout.stack = bpf_core_field_offset(task->stack);
	/* The verifier allows no arithmetic on the pointer itself. */
	pointer = registers_of(task);
	bpf_probe_read_kernel(&address, sizeof(address), &pointer);
	layout.registers = address - (__u64)BPF_CORE_READ(task, stack);
	layout.sp = bpf_core_field_offset(saved->sp);
#if defined(__TARGET_ARCH_x86)
	layout.pc = layout.lr = bpf_core_field_offset(saved->ip);
	layout.fp = bpf_core_field_offset(saved->bp);
	layout.bcp = bpf_core_field_offset(saved->r13);
#else
	layout.pc = bpf_core_field_offset(saved->pc);
	layout.fp = bpf_core_field_offset(saved->regs[29]);
	layout.lr = bpf_core_field_offset(saved->regs[30]);
	layout.bcp = bpf_core_field_offset(saved->regs[22]);
#endif
	bpf_seq_write(context->meta->seq, &layout, sizeof(layout));
	return 0;
}
