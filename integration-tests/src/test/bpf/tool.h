/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* As in libbpf-tools: shared with a loader, without includes of its own, and absent from the object's BTF. */
#pragma once

typedef struct {
	pid_t pid;
	__u32 number;
} seek_t;
