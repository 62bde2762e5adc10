// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* One program that does nothing for each kind of probe, on a target that rarely fires. See KernelChecks.java. */
#include "../core/base.h"

/* On a trace event, returning 0 would hide it from every other listener. Typed programs have to return 0. */
#define CHECK(kind, target, result)     \
	SEC(#kind "/" target)           \
	int check_##kind(void *context) \
	{                               \
		return result;          \
	}

CHECK(tracepoint, "task/task_rename", 1)
CHECK(raw_tp, "task_rename", 0)
CHECK(tp_btf, "task_rename", 0)
CHECK(kprobe, "vfs_rename", 1)
CHECK(kretprobe, "vfs_rename", 1)
CHECK(ksyscall, "sethostname", 1)
CHECK(fentry, "vfs_rename", 0)
CHECK(uprobe, "libjvm:JNI_GetDefaultJavaVMInitArgs", 1)
