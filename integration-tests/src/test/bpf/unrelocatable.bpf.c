// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
#include "test.h"

/* libbpf cannot look a nameless type up in the kernel, and blames the function that reads it, which is no program. */
static __attribute__((noinline)) int read_nameless(void *address)
{
	struct {
		int member;
	} __attribute__((preserve_access_index)) *nameless = address;

	return nameless->member;
}

SEC("tp/syscalls/sys_enter_lseek")
int caller(void *context)
{
	return read_nameless(context);
}
