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

struct qstr {
	__u64 hash_len;
	const unsigned char *name;
};

struct file_system_type {
	const char *name;
};

struct super_block {
	unsigned long s_magic;
	struct file_system_type *s_type;
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
	struct super_block *d_sb;
};

struct vfsmount {
	struct dentry *mnt_root;
	struct super_block *mnt_sb;
};

struct mount {
	struct mount *mnt_parent;
	struct dentry *mnt_mountpoint;
	struct vfsmount mnt;
	struct mnt_namespace *mnt_ns;
};

struct path {
	struct vfsmount *mnt;
	struct dentry *dentry;
};

struct fs_struct {
	struct path root;
};

struct list_head {
	struct list_head *next;
};

struct mutex {
	struct {
		long counter;
	} owner;
};

struct rw_semaphore {
	struct {
		long counter;
	} owner;
};

struct inode {
	unsigned short i_mode;
	struct rw_semaphore i_rwsem;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
	const struct cred *f_cred;
	struct mutex f_pos_lock;
	void *private_data;
};

struct eventpoll {
	struct list_head rdllist;
};

struct epoll_filefd {
	struct file *file;
};

struct epitem {
	struct list_head rdllink;
	struct epoll_filefd ffd;
};

/* Since Linux 6.7, a mapping of an overlay's file refers to the layer's file, with the overlay's path here. */
struct backing_file {
	struct path user_path;
};

struct in6_addr {
	__u8 bytes[16];
};

struct sock_common {
	__u32 skc_daddr, skc_rcv_saddr;
	__u16 skc_dport, skc_num;
	unsigned short skc_family;
	unsigned char skc_state;
	struct in6_addr skc_v6_daddr, skc_v6_rcv_saddr;
};

struct sock {
	struct sock_common __sk_common;
	struct socket *sk_socket;
	struct {
		int counter;
	} sk_drops;
	__u32 sk_max_ack_backlog;
	__u16 sk_protocol;
};

struct timer_list {
	unsigned long expires;
};

struct hrtimer {
	__s64 _softexpires;
};

struct hrtimer_sleeper {
	struct hrtimer timer;
	struct task_struct *task;
};

struct inet_connection_sock {
	struct timer_list icsk_delack_timer;
	struct {
		__u8 pending;
		__u32 lrcvtime;
	} icsk_ack;
};

struct tcp_sock {
	__u32 write_seq, snd_nxt, snd_una, snd_wnd, mss_cache;
	__u32 rcv_nxt, lsndtime, srtt_us, total_retrans;
	__u32 chrono_start, chrono_stat[3];
	__u64 tcp_wstamp_ns, tcp_clock_cache;
	__u8 nonagle : 4, chrono_type : 2;
};

struct socket {
	struct file *file;
	struct sock *sk;
};

struct sockaddr_un {
	char sun_path[108];
};

struct unix_address {
	int len;
	struct sockaddr_un name[];
};

struct unix_sock {
	struct unix_address *addr;
	struct sock *peer;
};

/* Since Linux 6.17 the tracepoint also fires for attempts that failed. */
struct trace_event_raw_tcp_retransmit_skb {
	int err;
};

struct rb_node {
	struct rb_node *rb_right, *rb_left;
};

struct rb_root {
	struct rb_node *rb_node;
};

struct maple_tree {
	void *ma_root;
};

/* Linux 6.1 replaced the red-black tree of mappings with a maple tree. */
struct mm_struct {
	struct rb_root mm_rb;
	struct maple_tree mm_mt;
	struct rw_semaphore mmap_lock;
};

struct vm_area_struct {
	unsigned long vm_start, vm_end;
	struct rb_node vm_rb;
	struct mm_struct *vm_mm;
	struct file *vm_file;
};

/* Linux 6.15 renamed parent. */
struct kernfs_node {
	struct {
		int counter;
	} count;
	__u64 id;
	struct kernfs_node *parent, *__parent;
	const char *name;
};

struct cgroup {
	struct kernfs_node *kn;
};

struct css_set {
	struct cgroup *dfl_cgrp;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
};

struct cfs_bandwidth {
	__u64 quota;
	int nr_throttled;
};

struct task_group {
	struct cgroup_subsys_state css;
	struct task_group *parent;
	struct cfs_bandwidth cfs_bandwidth;
};

struct rq {
	struct task_struct *curr;
	__u64 clock, clock_task, clock_pelt;
	unsigned long lost_idle_time;
};

/* Time spent throttled is kept on the task clock up to Linux 5.18, then on the PELT clock, and since 6.5 in real time. */
struct cfs_rq {
	struct rq *rq;
	struct task_group *tg;
	int throttle_count;
	__u64 throttled_clock_task, throttled_clock_task_time;
	__u64 throttled_clock_pelt, throttled_clock_pelt_time;
	__u64 throttled_clock_self, throttled_clock_self_time;
};

struct sched_entity {
	struct cfs_rq *cfs_rq;
	__u64 sum_exec_runtime;
};

struct sched_info {
	unsigned long pcount;
	unsigned long long run_delay, last_queued;
};

struct fdtable {
	unsigned int max_fds;
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct task_io_accounting {
	__u64 syscr, syscw;
};

struct futex_sched_data {
	void *robust_list;
};

struct task_struct {
	int pid; /* the thread's id */
	int tgid;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct files_struct *files;
	char comm[TASK_COMM_LEN];
	unsigned int __state; /* called state before Linux 5.14 */
	long state;
	unsigned int flags;
	void *stack;
	int on_cpu;
	int wake_cpu;
	struct sched_entity se;
	struct sched_info sched_info;
	struct task_group *sched_task_group;
	struct css_set *cgroups;
	unsigned long nvcsw, nivcsw, min_flt, maj_flt;
	struct task_io_accounting ioac;
	unsigned long jobctl;
	unsigned int in_iowait : 1;
	struct mm_struct *mm;
	struct fs_struct *fs;
	const struct cred *cred;
	void *robust_list; /* recent kernels have it in futex */
	struct futex_sched_data futex;
};

struct bpf_iter_meta {
	struct seq_file *seq;
	__u64 seq_num;
};

struct bpf_iter__task {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
};

struct bpf_iter__task_file {
	struct task_struct *task;
	struct file *file;
};

struct pt_regs___x86 {
	unsigned long orig_ax, di, si, dx, r10, r8, ip, sp, bp, r13;
};

struct pt_regs___arm64 {
	__u64 regs[31], sp, pc, orig_x0;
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
