/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* The registers that a thread saved as it entered the kernel. */
#pragma once

#include "reads.h"

#define KERNEL_STACK_BYTES 16384

enum bpf_func_id___local { BPF_FUNC_task_pt_regs___local };

#define has_typed_registers() bpf_core_enum_value_exists(enum bpf_func_id___local, BPF_FUNC_task_pt_regs___local)

#ifdef DIRECT_ACCESS
#define read_register READ
#else
/* The barrier keeps the compiler from moving a plain load to where the pointer has no type. */
#define read_register(r, name)                                     \
	({                                                         \
		typeof((r)->name) value;                           \
                                                                   \
		if (has_typed_registers()) {                       \
			value = (r)->name;                         \
			asm volatile("" : "+r"(value));            \
		} else {                                           \
			value = BPF_CORE_READ(r, name);            \
		}                                                  \
		value;                                             \
	})
#endif

#if defined(__TARGET_ARCH_x86)
#define saved_registers struct pt_regs___x86
#define syscall_number(r) ((__s32)read_register(r, orig_ax))
#define first_argument(r) read_register(r, di)
#define second_argument(r) READ(r, si)
#define third_argument(r) READ(r, dx)
#define fourth_argument(r) READ(r, r10)
#define fifth_argument(r) READ(r, r8)
#define instruction_of(r) READ(r, ip)
#else
#define saved_registers struct pt_regs___arm64
#define syscall_number(r) read_register(r, syscallno)
#define first_argument(r) read_register(r, orig_x0)
#define second_argument(r) READ(r, regs[1])
#define third_argument(r) READ(r, regs[2])
#define fourth_argument(r) READ(r, regs[3])
#define fifth_argument(r) READ(r, regs[4])
#define instruction_of(r) READ(r, pc)
#endif
#define stack_pointer_of(r) read_register(r, sp)

#ifdef DIRECT_ACCESS
/* They are at the same place in every kernel stack, so one helper call does for all. */
__u64 registers_in_stack;
#endif

/* What the thread had in its registers when it entered the kernel. The helper came with Linux 5.15. */
static __always_inline saved_registers *registers_of(struct task_struct *task)
{
#ifdef DIRECT_ACCESS
	__u64 stack = as_scalar(task->stack);

	if (!registers_in_stack && stack)
		registers_in_stack = as_scalar((void *)bpf_task_pt_regs(task)) - stack;
	return (void *)(stack + registers_in_stack);
#else
	if (has_typed_registers())
		return (void *)bpf_task_pt_regs(task);
	return BPF_CORE_READ(task, stack) + KERNEL_STACK_BYTES - bpf_core_type_size(saved_registers);
#endif
}

/* For registers_of and READ. */
static __always_inline struct task_struct *current_task(void)
{
	return has_typed_registers() ? bpf_get_current_task_btf() : (void *)bpf_get_current_task();
}

static __always_inline __u32 current_tgid(void)
{
#ifdef DIRECT_ACCESS
	return current_task()->tgid;
#else
	return bpf_get_current_pid_tgid() >> 32;
#endif
}
