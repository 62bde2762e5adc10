/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Hooks that tell what a sleep is for, or who ends it, where the scheduler's own hooks cannot see that. */
#pragma once

#include "java_stacks.h"
#include "syscalls.h"

#define FUTEX_COMMAND 0x7f
#define FUTEX_WAIT 0
#define FUTEX_WAIT_BITSET 9

#define LCB_F_READ 2
#define LCB_F_WRITE 4
#define LCB_F_MUTEX 32

/*
 * This runs on the waker's CPU, but after a timeout or an interrupt the current task is a bystander. It is the waker only
 * if it is in a futex call on the sleeper's own address.
 */
SEC("tp_btf/sched_waking")
int bpfjfr_sched_waking(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread *thread, *waker;
	saved_registers *own, *theirs;
	struct slot *slot;
	__u32 command;

	if (task->tgid != jvm_pid || bpf_get_current_pid_tgid() >> 32 != jvm_pid)
		return 0;
	own = current_registers();
	if (!(traits_of(syscall_number(own)) & TRAIT_FUTEX))
		return 0;
	theirs = registers_of(task);
	command = second_argument(own) & FUTEX_COMMAND;
	if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || first_argument(own) != first_argument(theirs))
		return 0;
	thread = thread_of(task->pid);
	if (!thread || !find_current(&waker, &slot))
		return 0;
	thread->waker = slot->tid;
	/* Only a wait that is as long as a stall is worth a stack. */
	if (elapsed(thread->wait.since_ns, bpf_ktime_get_ns()) >= shared.thresholds[BLOCKED])
		sample_wakeup(task->pid, as_scalar(task));
	return 0;
}

/* Since Linux 5.19. Spinning locks, which may be taken in interrupts, and rarer kinds are left out. */
SEC("tp_btf/contention_begin")
int bpfjfr_contention_begin(__u64 *args)
{
	__u32 flags = args[1];
	struct thread *thread;
	struct slot *slot;

	if ((flags != LCB_F_MUTEX && flags != LCB_F_READ && flags != LCB_F_WRITE) || !find_current(&thread, &slot))
		return 0;
	thread->contended_lock = args[0];
	thread->lock_is_mutex = flags == LCB_F_MUTEX;
	return 0;
}

SEC("tp_btf/contention_end")
int bpfjfr_contention_end(__u64 *args)
{
	struct thread *thread;
	struct slot *slot;

	if (find_current(&thread, &slot) && thread->contended_lock == args[0])
		thread->contended_lock = 0;
	return 0;
}

SEC("tp_btf/balance_dirty_pages")
int bpfjfr_dirty_pause(__u64 *args)
{
	struct thread *thread;
	struct slot *slot;

	if (find_current(&thread, &slot))
		thread->dirty_pause_ns = bpf_ktime_get_ns();
	return 0;
}
