/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Why a thread sleeps, and how sleeps add up to one stall. */
#pragma once

#include "throttle.h"

#define SYSCALLS 512
#define PATH_WORDS 32
#define KERNEL_STACK_BYTES 16384

#define TASK_INTERRUPTIBLE 0x1
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_STOPPED 0x4
#define TASK_TRACED 0x8
#define TASK_KILLABLE 0x102
#define TASK_FROZEN 0x8000 /* by cgroup v1, since Linux 6.1 */
#define PF_FROZEN 0x10000  /* likewise, before that */
#define JOBCTL_TRAP_FREEZE (1 << 23)

/* What is known of each system call. Syscalls.java fills the table from syscalls.txt, which has these in lower case. */
enum syscall_trait {
	TRAIT_IDLE = 1,       /* it waits for work */
	TRAIT_FD = 2,         /* its first argument is a descriptor */
	TRAIT_PATH = 4,       /* its first argument is a path */
	TRAIT_PATH2 = 8,      /* its second argument is a path */
	TRAIT_NANOSLEEP = 16, /* it sets a slot's first_nanosleep_ns */
	TRAIT_PPOLL = 32,     /* it clears that */
};

EXPORT_TYPE(enum, syscall_trait);

const volatile __u8 syscall_traits[SYSCALLS];

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64[PATH_WORDS]);
} path_buffer SEC(".maps");

enum bpf_func_id___local { BPF_FUNC_task_pt_regs___local };

#define has_typed_registers() bpf_core_enum_value_exists(enum bpf_func_id___local, BPF_FUNC_task_pt_regs___local)

/* The barrier keeps the compiler from moving a plain load to where the pointer has no type. */
#define read_register(r, name)                                     \
	({                                                         \
		typeof((r)->name) value;                           \
                                                                   \
		if (has_typed_registers()) {                       \
			value = (r)->name;                         \
			asm volatile("" : "+r"(value));            \
		} else {                                           \
			value = BPF_CORE_READ(r, name);            \
		}                                                  \
		value;                                             \
	})

#if defined(__TARGET_ARCH_x86)
#define saved_registers struct pt_regs___x86
#define syscall_number(r) ((__s32)read_register(r, orig_ax))
#define first_argument(r) read_register(r, di)
#define second_argument(r) BPF_CORE_READ(r, si)
#define instruction_of(r) BPF_CORE_READ(r, ip)
#else
#define saved_registers struct pt_regs___arm64
#define syscall_number(r) read_register(r, syscallno)
#define first_argument(r) read_register(r, orig_x0)
#define second_argument(r) BPF_CORE_READ(r, regs[1])
#define instruction_of(r) BPF_CORE_READ(r, pc)
#endif

/* What the thread had in its registers when it entered the kernel. The helper came with Linux 5.15. */
static __always_inline saved_registers *registers_of(struct task_struct *task)
{
	if (has_typed_registers())
		return (void *)bpf_task_pt_regs(task);
	return BPF_CORE_READ(task, stack) + KERNEL_STACK_BYTES - bpf_core_type_size(saved_registers);
}

static __always_inline __u32 state_of(struct task_struct *task)
{
	return bpf_core_field_exists(task->__state) ? task->__state : task->state;
}

static __always_inline __u32 traits_of(__s64 syscall)
{
	asm volatile("" : "+r"(syscall));
	return (__u64)syscall < SYSCALLS ? syscall_traits[syscall] : 0;
}

static __always_inline void init_stall(struct stall *stall, struct slot *slot, enum stall_cause cause, __u64 start)
{
	__builtin_memset(stall, 0, __builtin_offsetof(struct stall, subject.text));
	__builtin_memcpy(stall->header.thread_name, slot->name, sizeof(slot->name));
	stall->header.kind = RECORD_STALL;
	stall->header.cause = cause;
	stall->header.tid = slot->tid;
	stall->header.start_ns = stall->header.end_ns = stall->header.stack_valid_from_ns = start;
}

static __always_inline bool is_long_enough(struct stall *stall)
{
	__u64 length = elapsed(stall->header.start_ns, stall->header.end_ns);

	return length >= threshold_of(stall->header.cause) ||
	       (stall->header.may_be_over_high && length >= threshold_of(RECLAIM));
}

/* The task must be off its CPU. */
static __always_inline void read_stack(struct stall *stall, struct task_struct *task)
{
	long bytes = bpf_get_task_stack(task, stall->kernel_stack, sizeof(stall->kernel_stack), 0);

	stall->header.frame_count = bytes > 0 ? bytes / sizeof(*stall->kernel_stack) : 0;
}

static __always_inline void describe_target(__u32 key, struct thread *thread, struct task_struct *task)
{
	if (thread->file)
		describe_file(key, thread->file, as_scalar(task));
}

static __always_inline void open_pending_stall(struct thread *thread, struct slot *slot, enum stall_cause cause, __u64 start)
{
	init_stall(&thread->pending_stall, slot, cause, start);
	thread->has_pending = thread->pending_merges = true;
	thread->pending_described = false;
	slot->pending_stall_start_ns = start;
}

/* Sends the pending stall if it has reached the threshold, which is when it was described. */
static __always_inline void close_pending_stall(__u32 key, struct thread *thread, struct slot *slot)
{
	if (!thread->has_pending)
		return;
	if (thread->pending_described)
		send_or_omit(key);
	thread->has_pending = thread->pending_asleep = false;
	slot->pending_stall_start_ns = 0;
}

/* Ends the pending stall once the thread has been on the CPU for too long since its last sleep. */
static __always_inline void count_gap(__u32 key, struct thread *thread, struct slot *slot, __u64 now)
{
	thread->gap_ns += elapsed(thread->resumed_ns, now);
	if (thread->gap_ns >= MERGE_GAP_NS)
		close_pending_stall(key, thread, slot);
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

/* Adds the sleep to the pending stall or starts another, and returns the thread's new phase. */
static __always_inline enum phase begin_sleep(struct thread *thread, struct slot *slot, struct task_struct *task,
					      __u32 state, bool is_current, __u64 now)
{
	saved_registers *registers = registers_of(task);
	int stop_kind = stop_kind_of(task, state);
	bool interruptible = state & TASK_INTERRUPTIBLE, stopped = stop_kind >= 0, has_path = false;
	__s32 syscall = stopped ? -1 : syscall_number(registers);
	__u32 traits = traits_of(syscall);
	/* Tested this way round, since a thread that is being woken as it switches out has neither of the two state bits. */
	bool idle = traits & TRAIT_IDLE && !(state & TASK_UNINTERRUPTIBLE);
	enum stall_cause cause = stopped ? STOPPED : BLOCKED;
	__u64 file = 0, target;

	if (slot->is_agent_thread) {
		if (traits & (TRAIT_NANOSLEEP | TRAIT_PPOLL))
			slot->first_nanosleep_ns = traits & TRAIT_NANOSLEEP ? slot->first_nanosleep_ns ?: now : 0;
		return idle ? IDLE : ASLEEP;
	}
	/* Reclaim never sleeps interruptibly, so the hook at its end was missed. */
	if (interruptible)
		slot->reclaim_start_ns = thread->reclaim_start_ns = 0;
	if (thread->reclaim_start_ns)
		return ASLEEP;
	if (idle && !record_idle) {
		close_pending_stall(task->pid, thread, slot);
		return IDLE;
	}

	if (traits & TRAIT_FD) {
		file = file_of_descriptor(task, first_argument(registers));
	} else if (syscall < 0 && !stopped && instruction_of(registers) == thread->fault_instruction) {
		cause = PAGE_FAULT;
		file = file_mapped_at((__u64)BPF_CORE_READ(task, mm), thread->fault_address);
	}
	/* A new struct file often gets the address of the last one closed, so the inode is part of the key. */
	target = file && !interruptible ? file ^ (__u64)BPF_CORE_READ((struct file *)file, f_inode) << 16 : file;
	if (is_current && traits & (TRAIT_PATH | TRAIT_PATH2)) {
		target = read_path(traits & TRAIT_PATH ? first_argument(registers) : second_argument(registers));
		has_path = target;
	}

	if (!thread->has_pending || !thread->pending_merges || interruptible || stopped ||
	    thread->pending_stall.header.cause != cause || thread->syscall != syscall || thread->target_key != target) {
		close_pending_stall(task->pid, thread, slot);
		open_pending_stall(thread, slot, cause, now);
		thread->pending_merges = !interruptible && !stopped;
		if (cause == PAGE_FAULT) {
			thread->pending_stall.payload.page_fault.address = thread->fault_address;
		} else if (cause == STOPPED) {
			thread->pending_stall.payload.stopped.kind = stop_kind;
		} else {
			thread->pending_stall.payload.blocked.syscall = syscall;
			thread->pending_stall.payload.blocked.idle = idle;
		}
		thread->syscall = syscall;
		thread->target_key = target;
		thread->file = file;
		thread->descriptor = traits & TRAIT_FD ? first_argument(registers) : -1;
		if (has_path)
			keep_path(&thread->pending_stall);
	}
	if (state == TASK_KILLABLE && !BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait))
		thread->pending_stall.header.may_be_over_high = true;
	thread->pending_asleep = true;
	alert(now);
	return idle ? IDLE : ASLEEP;
}

static __always_inline void end_sleep(struct thread *thread, __u64 since, __u64 now)
{
	thread->pending_stall.header.end_ns = now;
	thread->pending_stall.header.sleep_count++;
	thread->pending_stall.header.sleep_time += elapsed(since, now);
}
