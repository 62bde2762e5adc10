// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/*
 * Remembers the ids and names of the threads in the JVM's PID namespace. /proc can do neither of two things that
 * are needed: translate a host id from inside a namespace, and name a thread that has ended. See TaskRegistry.java.
 */
#include "kernel.h"

#define CHANGE_SLOTS 4096
#define LOCAL_ID (1U << 31)

const volatile __u32 namespace_inode;
const volatile __u32 jvm_pid;

struct thread {
	__u32 tid;
	__u32 pid;
	char name[TASK_COMM_LEN];
};

/* Keyed by host id and, inside a namespace, also by the local id with LOCAL_ID set. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, 1 << 17);
	__type(key, __u32);
	__type(value, struct thread);
} running SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1 << 14);
	__type(key, __u32);
	__type(value, struct thread);
} ended SEC(".maps");

/* Mapped by the reader, whose cached answer for a key holds until the key's slot changes. */
struct {
	__u32 changes[CHANGE_SLOTS];
	__u32 jvm_host_pid;
} state;

/* Returns the depth of the JVM's namespace, or -1 if the task is outside it. */
static __noinline int identify(struct task_struct *task, struct thread *thread)
{
	struct pid *own = BPF_CORE_READ(task, thread_pid);
	struct pid *leader = BPF_CORE_READ(task, group_leader, thread_pid);
	__u64 depth = BPF_CORE_READ(own, level);

	for_at_most(level, depth + 1, MAX_PID_NS_LEVEL + 1) {
		long offset = bpf_core_field_offset(own->numbers) + level * bpf_core_type_size(struct upid);
		struct upid *tid = (void *)own + offset, *pid = (void *)leader + offset;

		if (BPF_CORE_READ(tid, ns, ns.inum) != namespace_inode)
			continue;
		thread->tid = BPF_CORE_READ(tid, nr);
		thread->pid = BPF_CORE_READ(pid, nr);
		BPF_CORE_READ_STR_INTO(&thread->name, task, comm);
		return level;
	}
	return -1;
}

static __always_inline void changed(__u32 key)
{
	__sync_fetch_and_add(&state.changes[key % CHANGE_SLOTS], 1);
}

static __always_inline void put(void *map, __u32 host_tid, int level, struct thread *thread, __u64 flags)
{
	__u32 local = thread->tid | LOCAL_ID;

	bpf_map_update_elem(map, &host_tid, thread, flags);
	changed(host_tid);
	if (level > 0) {
		bpf_map_update_elem(map, &local, thread, flags);
		changed(local);
	}
}

SEC("tp_btf/task_newtask")
int bpfjfr_task_new(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread thread = {};
	__u32 host_tid = task->pid;
	int level = identify(task, &thread);

	if (level >= 0) {
		put(&running, host_tid, level, &thread, BPF_ANY);
	} else {
		/* An outsider has taken the id over. */
		bpf_map_delete_elem(&ended, &host_tid);
		changed(host_tid);
	}
	return 0;
}

SEC("tp_btf/task_rename")
int bpfjfr_task_name(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread thread = {};
	int level = identify(task, &thread);

	if (level >= 0) {
		/* The task still has its old name. */
		bpf_probe_read_kernel_str(thread.name, sizeof(thread.name), (void *)args[1]);
		put(&running, task->pid, level, &thread, BPF_ANY);
	}
	return 0;
}

SEC("tp_btf/sched_process_exit")
int bpfjfr_task_exit(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread thread = {};
	__u32 host_tid = task->pid;
	int level = identify(task, &thread);
	__u32 local = thread.tid | LOCAL_ID;

	if (level >= 0) {
		put(&ended, host_tid, level, &thread, BPF_ANY);
		bpf_map_delete_elem(&running, &host_tid);
	}
	if (level > 0)
		bpf_map_delete_elem(&running, &local);
	return 0;
}

/* Run once, after the others are attached, for the threads that were there before. */
SEC("iter/task")
int bpfjfr_task_scan(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct thread thread = {};
	int level;

	if (!task)
		return 0;
	level = identify(task, &thread);
	if (level < 0)
		return 0;
	put(&running, task->pid, level, &thread, BPF_NOEXIST);
	if (thread.pid == jvm_pid)
		state.jvm_host_pid = task->tgid;
	return 0;
}
