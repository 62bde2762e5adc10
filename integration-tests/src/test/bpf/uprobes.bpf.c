// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* A section's uprobe patches every process that maps the file, so the test gives its JVM a private copy. */
#include "hits.h"

SEC("uprobe/./libc.so.6:lseek64")
int enters(__u64 *registers)
{
	return HIT("uprobe", registers[SECOND_ARGUMENT]);
}

SEC("uretprobe/./libc.so.6:lseek64")
int returns(__u64 *registers)
{
	return HIT("uretprobe", registers[RESULT]);
}
