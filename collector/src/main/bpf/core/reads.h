/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Reads of kernel memory through pointers whose type the verifier does not know. */
#pragma once

#include "kernel.h"

/* The verifier lets a global function take only scalars. It treats a byte swap as one, and this swap changes nothing. */
static __always_inline __u64 as_scalar(const void *pointer)
{
	__u64 value = (__u64)pointer;

	asm volatile("%0 = le64 %0" : "+r"(value));
	return value;
}

/*
 * READ is BPF_CORE_READ for the hooks that run at every switch, and likewise gives 0 for a bad pointer. With DIRECT_ACCESS,
 * it is a plain load instead of a helper call. Its type must not be one that can be in a module.
 */
#ifdef DIRECT_ACCESS
extern void *bpf_rdonly_cast(const void *object, __u32 type) __ksym;

#ifdef __TARGET_ARCH_arm64
/* Before Linux 6.9, a load from a user address or NULL goes to the page fault handler there, which may take a lock. */
#define may_load(pointer) ((__s64)as_scalar(pointer) < 0)
#else
#define may_load(pointer) true
#endif

#define READ(pointer, member)                                                                                 \
	({                                                                                                    \
		typeof(pointer) from = (pointer);                                                             \
		typeof(from) typed = bpf_rdonly_cast(from, bpf_core_type_id_kernel(typeof(*from)));           \
                                                                                                              \
		(typeof(from->member))(may_load(from) ? as_scalar((void *)(__u64)typed->member) : 0);         \
	})
#else
#define READ(pointer, member) BPF_CORE_READ(pointer, member)
#endif
