/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* The saved registers that kprobes and uprobes get. Their layout is ABI, so it needs no relocation. */
#pragma once

#include <linux/types.h>

#if defined(__TARGET_ARCH_x86)

struct pt_regs {
	__u64 r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi, orig_rax;
	__u64 rip, cs, eflags, rsp, ss;
};

#define ARGUMENTS(r) { (r)->rdi, (r)->rsi, (r)->rdx, (r)->rcx, (r)->r8, (r)->r9 }
#define RESULT(r) ((r)->rax)
#define FRAME_AT_ENTRY(r) ((r)->rsp)
#define FRAME_AT_RETURN(r) ((r)->rsp - 8) /* the return address has been popped */

#elif defined(__TARGET_ARCH_arm64)

struct user_pt_regs {
	__u64 regs[31], sp, pc, pstate;
};

struct pt_regs {
	__u64 regs[31], sp, pc, pstate;
};

#define ARGUMENTS(r) { (r)->regs[0], (r)->regs[1], (r)->regs[2], (r)->regs[3], (r)->regs[4], (r)->regs[5] }
#define RESULT(r) ((r)->regs[0])
#define FRAME_AT_ENTRY(r) ((r)->sp)
#define FRAME_AT_RETURN(r) ((r)->sp)

#endif
