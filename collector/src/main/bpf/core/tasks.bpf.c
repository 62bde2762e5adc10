// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/*
 * Remembers the ids and names of the threads in the JVM's PID namespace. /proc can do neither of two things that
 * are needed: translate a host id from inside a namespace, and name a thread that has ended. See TaskRegistry.java.
 */
#include "kernel.h"

#define CHANGE_SLOTS 4096 /* a power of two */

/* Set in a key that is an id in the reader's namespace, and not a host id. */
const volatile __u32 local_id_flag;

/* The reader's namespace is the JVM's, or one around it. */
const volatile __u32 namespace_inode, reader_inode;
const volatile __u32 jvm_pid;

struct thread {
	__u32 tid;
	__u32 pid;
	char name[TASK_COMM_LEN];
	__u32 reader_key; /* 0 if the reader uses host ids */
};

/* Keyed by host id and, for a reader inside a namespace, also by its id there with local_id_flag set. */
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

/* The reader maps this. It caches a thread until the count of changes for its key moves. */
struct {
	__u32 changes[CHANGE_SLOTS];
	__u32 jvm_host_pid;
} state;

/* Tells whether the task is inside the JVM's namespace. */
static __noinline bool identify(struct task_struct *task, struct thread *thread)
{
	struct pid *own = BPF_CORE_READ(task, thread_pid);
	struct pid *leader = BPF_CORE_READ(task, group_leader, thread_pid);
	__u64 depth = BPF_CORE_READ(own, level);

	for_at_most(level, depth + 1, MAX_PID_NS_LEVEL + 1) {
		long offset = bpf_core_field_offset(own->numbers) + level * bpf_core_type_size(struct upid);
		struct upid *tid = (void *)own + offset, *pid = (void *)leader + offset;
		__u32 inode = BPF_CORE_READ(tid, ns, ns.inum);

		if (level && inode == reader_inode)
			thread->reader_key = BPF_CORE_READ(tid, nr) | local_id_flag;
		if (inode != namespace_inode)
			continue;
		thread->tid = BPF_CORE_READ(tid, nr);
		thread->pid = BPF_CORE_READ(pid, nr);
		BPF_CORE_READ_STR_INTO(&thread->name, task, comm);
		return true;
	}
	return false;
}

static __always_inline void changed(__u32 key)
{
	__sync_fetch_and_add(&state.changes[key % CHANGE_SLOTS], 1);
}

static __always_inline void put(void *map, __u32 host_tid, struct thread *thread, __u64 flags)
{
	bpf_map_update_elem(map, &host_tid, thread, flags);
	changed(host_tid);
	if (thread->reader_key) {
		bpf_map_update_elem(map, &thread->reader_key, thread, flags);
		changed(thread->reader_key);
	}
}

SEC("tp_btf/task_newtask")
int bpfjfr_task_new(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread thread = {};
	__u32 host_tid = task->pid;

	if (identify(task, &thread)) {
		put(&running, host_tid, &thread, BPF_ANY);
	} else {
		/* A task outside the JVM's namespace now has this id. */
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

	if (identify(task, &thread)) {
		/* The task still has its old name. */
		bpf_probe_read_kernel_str(thread.name, sizeof(thread.name), (void *)args[1]);
		put(&running, task->pid, &thread, BPF_ANY);
	}
	return 0;
}

SEC("tp_btf/sched_process_exit")
int bpfjfr_task_exit(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread thread = {};
	__u32 host_tid = task->pid;

	if (identify(task, &thread)) {
		put(&ended, host_tid, &thread, BPF_ANY);
		bpf_map_delete_elem(&running, &host_tid);
		bpf_map_delete_elem(&running, &thread.reader_key);
	}
	return 0;
}

/* Run once, after the others are attached, for the threads that were there before. */
SEC("iter/task")
int bpfjfr_task_scan(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;
	struct thread thread = {};

	if (!task || !identify(task, &thread))
		return 0;
	put(&running, task->pid, &thread, BPF_NOEXIST);
	if (thread.pid == jvm_pid)
		state.jvm_host_pid = task->tgid;
	return 0;
}
