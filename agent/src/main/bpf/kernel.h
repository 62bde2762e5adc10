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

struct file {
	void *private_data;
};

struct fdtable {
	unsigned int max_fds;
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct task_struct {
	int pid; /* the thread's id */
	int tgid;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct files_struct *files;
	char comm[TASK_COMM_LEN];
};

struct bpf_iter__task {
	struct task_struct *task;
};

struct pt_regs___x86 {
	unsigned long orig_ax, di;
};

struct pt_regs___arm64 {
	__u64 orig_x0;
	__s32 syscallno;
};

struct btf {
	void *data;
	__u32 data_size;
	__u32 id;
};

struct bpf_prog {
	enum bpf_prog_type type;
	__u32 jited_len;
	__u8 tag[BPF_TAG_SIZE];
	unsigned int (*bpf_func)(const void *, const struct bpf_insn *);
	struct bpf_prog_aux *aux;
};

struct bpf_prog_aux {
	__u32 id;
	__u32 func_cnt;
	__u32 func_info_cnt;
	__u32 nr_linfo;
	__u64 load_time;
	char name[BPF_OBJ_NAME_LEN];
	struct bpf_prog **func;
	struct btf *btf;
	struct bpf_func_info *func_info;
	struct bpf_line_info *linfo;
	void **jited_linfo;
};

#pragma clang attribute pop
