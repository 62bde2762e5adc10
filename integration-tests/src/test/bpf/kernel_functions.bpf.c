// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* For a guest, whose /tmp is a tmpfs. */
#include "hits.h"

SEC("kprobe/shmem_file_llseek")
int enters(__u64 *registers)
{
	return HIT("kprobe", registers[SECOND_ARGUMENT]);
}

SEC("kretprobe/shmem_file_llseek")
int returns(__u64 *registers)
{
	return HIT("kretprobe", registers[RESULT]);
}

SEC("ksyscall/lseek")
int call_enters(__u64 *registers)
{
	/* The wrapper's one argument points to the caller's registers. In pt_regs, the first argument follows the second. */
	return HIT("ksyscall", saved_register(registers[SECOND_ARGUMENT + 1], SECOND_ARGUMENT));
}

SEC("fentry/shmem_file_llseek")
int typed_enters(__u64 *args)
{
	HIT("fentry", args[1]);
	return 0;
}
