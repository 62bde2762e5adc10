/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* The system call that a thread is in, from the registers that it saved as it entered the kernel. */
#pragma once

#include "records.h"

#define SYSCALLS 512
#define KERNEL_STACK_BYTES 16384

/* What is known of each system call. Syscalls.java fills the table from syscalls.txt, which has these in lower case. */
enum syscall_trait {
	TRAIT_IDLE = 1 << 0,      /* it waits for work, unless its descriptors say otherwise */
	TRAIT_FD = 1 << 1,        /* its first argument is a descriptor */
	TRAIT_PATH = 1 << 2,      /* its first argument is a path */
	TRAIT_PATH2 = 1 << 3,     /* its second argument is a path */
	TRAIT_NANOSLEEP = 1 << 4, /* it sets a slot's first_nanosleep_ns */
	TRAIT_PPOLL = 1 << 5,     /* it clears that */
	TRAIT_POLL = 1 << 6,
	TRAIT_SELECT = 1 << 7,
	TRAIT_TIMESPEC = 1 << 8, /* the timeout of this poll or select is a struct timespec */
	TRAIT_EPOLL = 1 << 9,
	TRAIT_FUTEX = 1 << 10,
	TRAIT_WRITES = 1 << 11,
	TRAIT_CONNECTS = 1 << 12,
	TRAIT_LOCKS = 1 << 13,   /* it sleeps interruptibly only for a file lock */
	TRAIT_MAPPING = 1 << 14, /* its first argument is an address in a mapped file */
	TRAIT_SYNCS = 1 << 15,
	TRAIT_SENDS_FILE = 1 << 16, /* from its second argument to its first */
};

EXPORT_TYPE(enum, syscall_trait);

const volatile __u32 syscall_traits[SYSCALLS];

enum bpf_func_id___local { BPF_FUNC_task_pt_regs___local };

#define has_typed_registers() bpf_core_enum_value_exists(enum bpf_func_id___local, BPF_FUNC_task_pt_regs___local)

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

#if defined(__TARGET_ARCH_x86)
#define saved_registers struct pt_regs___x86
#define syscall_number(r) ((__s32)read_register(r, orig_ax))
#define first_argument(r) read_register(r, di)
#define second_argument(r) BPF_CORE_READ(r, si)
#define third_argument(r) BPF_CORE_READ(r, dx)
#define fourth_argument(r) BPF_CORE_READ(r, r10)
#define fifth_argument(r) BPF_CORE_READ(r, r8)
#define instruction_of(r) BPF_CORE_READ(r, ip)
#else
#define saved_registers struct pt_regs___arm64
#define syscall_number(r) read_register(r, syscallno)
#define first_argument(r) read_register(r, orig_x0)
#define second_argument(r) BPF_CORE_READ(r, regs[1])
#define third_argument(r) BPF_CORE_READ(r, regs[2])
#define fourth_argument(r) BPF_CORE_READ(r, regs[3])
#define fifth_argument(r) BPF_CORE_READ(r, regs[4])
#define instruction_of(r) BPF_CORE_READ(r, pc)
#endif
#define stack_pointer_of(r) read_register(r, sp)

/* What the thread had in its registers when it entered the kernel. The helper came with Linux 5.15. */
static __always_inline saved_registers *registers_of(struct task_struct *task)
{
	if (has_typed_registers())
		return (void *)bpf_task_pt_regs(task);
	return BPF_CORE_READ(task, stack) + KERNEL_STACK_BYTES - bpf_core_type_size(saved_registers);
}

static __always_inline saved_registers *current_registers(void)
{
	return registers_of(has_typed_registers() ? bpf_get_current_task_btf() : (void *)bpf_get_current_task());
}

static __always_inline __u32 traits_of(__s64 syscall)
{
	asm volatile("" : "+r"(syscall));
	return (__u64)syscall < SYSCALLS ? syscall_traits[syscall] : 0;
}
