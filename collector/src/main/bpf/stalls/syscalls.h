/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* The system call that a thread is in, from the registers that it saved as it entered the kernel. */
#pragma once

#include "../core/saved_registers.h"
#include "records.h"

#define SYSCALLS 512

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

static __always_inline __u32 traits_of(__s64 syscall)
{
	asm volatile("" : "+r"(syscall));
	return (__u64)syscall < SYSCALLS ? syscall_traits[syscall] : 0;
}
