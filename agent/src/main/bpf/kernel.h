/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* The few kernel types that the built-in programs read. libbpf finds the members' real offsets at load time. */
#pragma once

#include "base.h"
#include <bpf/bpf_core_read.h>

#define MAX_PID_NS_LEVEL 32

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct ns_common {
	unsigned int inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct task_struct {
	int pid; /* the thread's id */
	int tgid;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	char comm[TASK_COMM_LEN];
};

struct bpf_iter__task {
	struct task_struct *task;
};

#pragma clang attribute pop
