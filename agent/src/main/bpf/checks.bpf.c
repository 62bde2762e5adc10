// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* One program that does nothing for each kind of probe, on a target that rarely fires. See KernelChecks.java. */
#include "base.h"

#define CHECK(kind, target)              \
	SEC(#kind "/" target)            \
	int check_##kind(void *context)  \
	{                                \
		return 0;                \
	}

CHECK(tracepoint, "task/task_rename")
CHECK(raw_tp, "task_rename")
CHECK(tp_btf, "task_rename")
CHECK(kprobe, "vfs_rename")
CHECK(kretprobe, "vfs_rename")
CHECK(ksyscall, "sethostname")
CHECK(fentry, "vfs_rename")
CHECK(uprobe, "libjvm:JNI_GetDefaultJavaVMInitArgs")
