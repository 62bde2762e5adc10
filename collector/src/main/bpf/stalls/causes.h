/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* What a sleeping thread waits for. Most is known as the sleep begins, and the rest as it ends. */
#pragma once

#include "competitors.h"
#include "polling.h"
#include "syscalls.h"

#define DIRTY_PAUSE_NS 200000 /* from the tracepoint to the sleep that it announces */
#define RWSEM_READER_OWNED 1
#define OWNER_FLAGS 7
#define PATH_WORDS 32

#define TASK_INTERRUPTIBLE 0x1
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_STOPPED 0x4
#define TASK_TRACED 0x8
#define TASK_KILLABLE 0x102
#define TASK_FROZEN 0x8000 /* by cgroup v1, since Linux 6.1 */
#define PF_FROZEN 0x10000  /* likewise, before that */
#define JOBCTL_TRAP_FREEZE (1 << 23)

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64[PATH_WORDS]);
} path_buffer SEC(".maps");

static __always_inline __u32 state_of(struct task_struct *task)
{
	return bpf_core_field_exists(task->__state) ? task->__state : task->state;
}

/* Reads a path from the current task into path_buffer. Returns a hash of it, or 0. */
__noinline __u64 read_path(__u64 address)
{
	__u32 zero = 0;
	__u64 *words = bpf_map_lookup_elem(&path_buffer, &zero), hash = 0;

	if (!words)
		return 0;
	__builtin_memset(words, 0, PATH_WORDS * sizeof(*words));
	if (bpf_probe_read_user_str(words, PATH_WORDS * sizeof(*words), (void *)address) <= 1)
		return 0;
	for (int i = 0; i < PATH_WORDS; i++)
		hash = mix(hash, words[i]);
	return hash | 1;
}

static __always_inline void keep_path(struct stall *stall)
{
	__u32 zero = 0;
	void *path = bpf_map_lookup_elem(&path_buffer, &zero);
	long length = path ? bpf_probe_read_kernel_str(stall->subject.text, PATH_WORDS * sizeof(__u64), path) : 0;

	stall->subject.length = length;
	stall->subject.kind = length > 0 ? PLAIN_TEXT : NO_TEXT;
}

/* What has stopped the task, or -1. */
static __always_inline int stop_kind_of(struct task_struct *task, __u32 state)
{
	if (state & (TASK_STOPPED | TASK_TRACED))
		return state & TASK_TRACED ? BY_TRACER : BY_SIGNAL;
	/* A request to freeze keeps a task out of any other interruptible sleep. */
	if (state & TASK_INTERRUPTIBLE)
		return task->jobctl & JOBCTL_TRAP_FREEZE ? BY_FREEZER : -1;
	return state & TASK_FROZEN || task->flags & PF_FROZEN ? BY_FREEZER : -1;
}

/*
 * A sleep's length cannot tell whether it timed out, since any time may pass between the start of the call and the sleep.
 * A timer that an interrupt starts meanwhile is no sleeper of this task.
 */
SEC("tp_btf/hrtimer_start")
int bpfjfr_poll_timer(__u64 *args)
{
	struct hrtimer_sleeper *sleeper;
	struct task_struct *current;
	struct thread *thread;
	struct slot *slot;

	if (current_tgid() != jvm_pid)
		return 0;
	current = current_task();
	if (!(traits_of(syscall_number(registers_of(current))) & (TRAIT_POLL | TRAIT_SELECT)))
		return 0;
	sleeper = container_of_core(as_scalar((void *)args[0]), struct hrtimer_sleeper, timer);
	if ((__u64)READ(sleeper, task) == as_scalar(current) && find_current(&thread, &slot))
		thread->poll_deadline_ns = READ(sleeper, timer._softexpires);
	return 0;
}

static __always_inline bool has_timeout(saved_registers *registers, __u32 traits)
{
	__u64 argument = traits & TRAIT_POLL ? third_argument(registers) : fifth_argument(registers);

	return traits & TRAIT_POLL && !(traits & TRAIT_TIMESPEC) ? (__s32)argument > 0 : argument != 0;
}

__noinline int begin_polling(thread_ref ref, __u64 task, __u64 address, __u32 traits)
{
	struct thread *thread = thread_of(ref);
	saved_registers *registers = (void *)address;

	/* An uninterruptible sleep is for something else than the descriptors. */
	if (!thread || !thread->wait.kind.idle)
		return 0;
	if (traits & TRAIT_POLL)
		begin_poll(ref, task, thread->wait.argument, (__u32)second_argument(registers));
	else
		begin_select(ref, task, (__u32)thread->wait.argument, second_argument(registers), third_argument(registers));
	/* An earlier call may have started its timer and then not slept. */
	if (!thread->wait.kind.idle && has_timeout(registers, traits))
		thread->wait.deadline_ns = thread->poll_deadline_ns;
	thread->poll_deadline_ns = 0;
	return 0;
}

/* Names the lock that contention_begin announced, and who has it. Readers of a semaphore are not recorded. */
__noinline int begin_lock_wait(thread_ref ref, __u64 address)
{
	struct task_struct *task = (void *)address, *owner;
	struct thread *thread = thread_of(ref), *holder;
	struct slot *slot;
	struct file *file;
	struct wait *wait;
	void *lock;
	__u64 word;

	if (!thread)
		return 0;
	wait = &thread->wait;
	file = (void *)wait->object;
	lock = (void *)thread->contended_lock;
	wait->kind.cause = WAIT_KERNEL_LOCK;
	if (thread->lock_is_mutex) {
		word = BPF_CORE_READ((struct mutex *)lock, owner.counter);
		wait->kind.detail = lock == &file->f_pos_lock ? POSITION_LOCK : MUTEX;
	} else {
		word = BPF_CORE_READ((struct rw_semaphore *)lock, owner.counter);
		word = word & RWSEM_READER_OWNED ? 0 : word;
		wait->kind.detail = lock == &BPF_CORE_READ(task, mm)->mmap_lock	  ? MMAP_LOCK :
				    lock == &BPF_CORE_READ(file, f_inode)->i_rwsem ? INODE_LOCK :
										     RWSEM;
	}
	if (wait->kind.detail == MMAP_LOCK)
		wait->subject_key = 0;
	owner = (void *)(word & ~OWNER_FLAGS);
	if (!owner)
		return 0;
	identify_holder(&wait->holder, owner);
	if (wait->holder.host_pid == jvm_pid && find_thread(BPF_CORE_READ(owner, pid), &holder, &slot))
		wait->waker = slot->tid;
	return 0;
}

/* For a system call on a descriptor or a mapping. */
__noinline int begin_file_wait(thread_ref ref, __u64 file, __u32 traits, __u32 state)
{
	struct thread *thread = thread_of(ref);
	__u32 type = type_of_file(file);
	bool writes = traits & TRAIT_WRITES, interruptible = state & TASK_INTERRUPTIBLE;
	struct wait *wait;

	if (!thread)
		return 0;
	/* A wait for a peer or a file lock can be interrupted. Any other in such a call is the kernel's own, as for memory. */
	if (state & TASK_UNINTERRUPTIBLE && (type == S_IFSOCK || traits & TRAIT_LOCKS))
		return 0;
	wait = &thread->wait;
	if (type == S_IFSOCK) {
		begin_socket_wait(ref, file, traits & (TRAIT_WRITES | TRAIT_CONNECTS));
		if (traits & TRAIT_CONNECTS && wait->kind.detail == FULL_BUFFER)
			wait->kind.detail = CONNECT;
	} else {
		wait->object = file;
		wait->subject_key = file_key(file);
	}
	if (traits & TRAIT_LOCKS && interruptible) {
		wait->kind.cause = WAIT_KERNEL_LOCK;
		wait->kind.detail = FILE_LOCK;
	} else if (type == S_IFREG || type == S_IFDIR || type == S_IFBLK) {
		wait->kind.cause = WAIT_FILE;
	} else if (type == S_IFIFO || (type == S_IFCHR && writes && interruptible)) {
		/* A terminal that is not read holds a writer just as a pipe does. */
		wait->kind.cause = WAIT_PIPE;
		wait->kind.detail = writes ? FULL_BUFFER : NO_DETAIL;
	}
	if (writes && (wait->descriptor == 1 || wait->descriptor == 2))
		wait->kind.detail = wait->descriptor == 1 ? STANDARD_OUTPUT : STANDARD_ERROR;
	return 0;
}

/* The number of reads, writes and faults so far. While it stays the same, the thread is likely in one system call. */
static __always_inline __u64 progress_of(struct task_struct *task)
{
	return task->min_flt + task->maj_flt + (bpf_core_field_exists(task->ioac.syscr) ? task->ioac.syscr + task->ioac.syscw : 0);
}

static __always_inline void find_target_of_sleep(struct thread *thread, struct task_struct *task, saved_registers *registers,
						 __u32 traits, __u32 state, bool is_current)
{
	struct wait *wait = &thread->wait;
	__u64 file = 0;

	if (traits & (TRAIT_POLL | TRAIT_SELECT)) {
		if (is_current)
			begin_polling(ref_to(thread), as_scalar(task), as_scalar(registers), traits);
	} else if (traits & TRAIT_EPOLL) {
		wait->epoll_file = file_of_descriptor(task, wait->argument);
	} else if (traits & TRAIT_FD) {
		wait->descriptor = wait->argument;
		file = file_of_descriptor(task, wait->descriptor);
		if (traits & TRAIT_SENDS_FILE && state & TASK_UNINTERRUPTIBLE) {
			/* Between two files, the sleep may be for either. */
			wait->descriptor = type_of_file(file) == S_IFREG ? -1 : second_argument(registers);
			file = file_of_descriptor(task, wait->descriptor);
		}
	} else if (traits & TRAIT_MAPPING) {
		file = file_mapped_at((__u64)BPF_CORE_READ(task, mm), wait->argument);
	} else if (traits & (TRAIT_PATH | TRAIT_PATH2)) {
		wait->subject_key = is_current ? read_path(traits & TRAIT_PATH ? wait->argument : second_argument(registers)) : 0;
		wait->kind.cause = state & TASK_UNINTERRUPTIBLE ? WAIT_FILE : WAIT_UNKNOWN;
	} else if (wait->kind.syscall < 0 && instruction_of(registers) == thread->fault_instruction) {
		wait->kind.cause = WAIT_PAGE_FAULT;
		wait->kind.detail = thread->fault_is_write ? WRITE_FAULT : NO_DETAIL;
		wait->object = file_mapped_at((__u64)BPF_CORE_READ(task, mm), thread->fault_address);
		wait->subject_key = wait->object ? file_key(wait->object) : 0;
		wait->is_fault = true;
	}
	if (file)
		begin_file_wait(ref_to(thread), file, traits, state);
}

/* Fills in the thread's wait, and returns the traits of its system call. */
static __always_inline __u32 begin_wait(struct thread *thread, struct task_struct *task, __u32 state, bool stopped,
					bool is_current, __u64 now)
{
	saved_registers *registers = registers_of(task);
	__s32 syscall = stopped ? -1 : syscall_number(registers);
	__u32 traits = traits_of(syscall);
	struct wait *wait = &thread->wait;
	__u64 call;

	__builtin_memset(wait, 0, sizeof(*wait));
	wait->descriptor = -1;
	wait->since_ns = now;
	wait->since_jiffies = bpf_jiffies64();
	wait->is_sleep = true;
	wait->argument = first_argument(registers);
	wait->kind.syscall = syscall;
	/* Tested this way round, since a thread that is being woken as it switches out has neither of the two state bits. */
	wait->kind.idle = traits & TRAIT_IDLE && !(state & TASK_UNINTERRUPTIBLE);
	wait->stack_pointer = stack_pointer_of(registers);
	if (state & TASK_INTERRUPTIBLE)
		thread->waker = 0;
	if (stopped || thread->reclaim_start_ns) {
		wait->kind = (struct wait_kind){ .cause = stopped ? WAIT_STOPPED : WAIT_RECLAIM, .syscall = -1 };
	} else if (wait->kind.idle && traits & (TRAIT_FUTEX | TRAIT_NANOSLEEP)) {
		/* A sleep until a timeout, unless a waker turns up. */
		wait->kind.cause = traits & TRAIT_NANOSLEEP || fourth_argument(registers) ? WAIT_SLEEP : WAIT_THREAD;
		/* A condition variable has two adjacent futexes. */
		call = wait->argument >> 3;
		wait->continues = call == thread->last_call;
		thread->last_call = call;
		return traits;
	} else {
		find_target_of_sleep(thread, task, registers, traits, state, is_current);
	}
	if (state & TASK_UNINTERRUPTIBLE && !stopped && !thread->reclaim_start_ns) {
		bool for_io = BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait);

		if (thread->contended_lock) {
			begin_lock_wait(ref_to(thread), as_scalar(task));
		} else if (state == TASK_KILLABLE && !for_io) {
			/* As at memory.high, which only the kernel stack tells from a wait for a network file system. */
			wait->kind.cause = traits & TRAIT_SYNCS ? WAIT_FILE : WAIT_UNKNOWN;
		} else {
			if (wait->kind.cause == WAIT_UNKNOWN && (for_io || traits & TRAIT_SYNCS))
				wait->kind.cause = WAIT_FILE;
			if (state == TASK_KILLABLE && elapsed(thread->dirty_pause_ns, now) < DIRTY_PAUSE_NS)
				wait->kind.detail = DIRTY_PAGES;
		}
	}
	/* One sync or read can sleep several times, and counts once. A sync's sleep may lack its state bit, as above. */
	call = state & TASK_UNINTERRUPTIBLE || traits & TRAIT_SYNCS ?
		       mix(mix(wait->subject_key, wait->kind.word), progress_of(task)) : 0;
	wait->continues = call && call == thread->last_call;
	thread->last_call = call;
	return traits;
}

/* The thread is woken. */
__hot int end_wait(thread_ref ref, __u64 now)
{
	struct thread *thread = thread_of(ref);
	struct wait *wait;
	__u64 length;

	if (!thread)
		return 0;
	wait = &thread->wait;
	wait->until_ns = now;
	length = elapsed(wait->since_ns, now);
	wait->kind.timed_out = wait->deadline_ns && now >= wait->deadline_ns;
	if (wait->tcp.sock) {
		end_tcp_wait(ref, length);
	} else if (wait->epoll_file) {
		end_epoll_wait(ref);
	} else if (thread->waker && (wait->kind.cause == WAIT_SLEEP || wait->kind.cause == WAIT_THREAD)) {
		wait->kind.cause = WAIT_THREAD;
		wait->waker = thread->waker;
	}
	thread->waker = 0;
	return 0;
}
