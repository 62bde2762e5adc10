/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Why a thread sleeps, and how sleeps add up to one stall. */
#pragma once

#include "targets.h"

#define MERGE_GAP_NS 1000000
#define SYSCALLS 512
#define PATH_WORDS 32
#define KERNEL_STACK_BYTES 16384

#define TASK_INTERRUPTIBLE 0x1
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_STOPPED_OR_TRACED 0xc

/* What is known of each system call. Syscalls.java fills the table. */
enum { WAITS_FOR_WORK = 1, NAP = 2, TAKES_DESCRIPTOR = 4, TAKES_PATH = 8, TAKES_PATH_SECOND = 16, ENDS_NAPS = 32 };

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

static __always_inline void start_record(struct stall *stall, struct slot *slot, enum kind kind, __u64 start)
{
	__builtin_memset(stall, 0, __builtin_offsetof(struct stall, stack));
	__builtin_memcpy(stall->name, slot->name, sizeof(stall->name));
	stall->kind = kind;
	stall->tid = slot->tid;
	stall->start = stall->end = stall->still_since = start;
}

static __always_inline bool is_long_enough(struct stall *stall)
{
	return elapsed(stall->start, stall->end) >= threshold_of(stall->kind);
}

/* The task must be off its CPU. */
static __always_inline void read_stack(struct stall *stall, struct task_struct *task)
{
	long bytes = bpf_get_task_stack(task, stall->stack, sizeof(stall->stack), 0);

	stall->frames = bytes > 0 ? bytes / sizeof(*stall->stack) : 0;
}

static __always_inline void describe_sleep(__u32 key, struct thread *thread, struct task_struct *task)
{
	read_stack(&thread->run, task);
	if (thread->file)
		describe_file(key, thread->file, number_of(task));
	thread->run_described = true;
}

static __always_inline void open_run(struct thread *thread, struct slot *slot, enum kind kind, __u64 start)
{
	start_record(&thread->run, slot, kind, start);
	thread->run_open = thread->run_merges = true;
	thread->run_described = false;
	slot->run_since = start;
}

/* A run is described as it becomes long enough, and only then sent. */
static __always_inline void close_run(struct thread *thread, struct slot *slot)
{
	if (!thread->run_open)
		return;
	if (thread->run_described)
		send(&thread->run, sizeof(thread->run));
	thread->run_open = thread->run_sleeping = false;
	slot->run_since = 0;
}

static __always_inline void count_gap(struct thread *thread, struct slot *slot, __u64 now)
{
	thread->gap += elapsed(thread->resumed, now);
	if (thread->gap >= MERGE_GAP_NS)
		close_run(thread, slot);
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
		hash = (hash ^ hash >> 29 ^ words[i]) * 0x9e3779b97f4a7c15;
	return hash | 1;
}

static __always_inline void keep_path(struct stall *stall)
{
	__u32 zero = 0;
	void *path = bpf_map_lookup_elem(&path_buffer, &zero);
	long length = path ? bpf_probe_read_kernel_str(stall->text, PATH_WORDS * sizeof(__u64), path) : 0;

	stall->text_length = length;
	stall->text_kind = length > 0 ? PLAIN_TEXT : NO_TEXT;
}

/* Adds the sleep to the open run or starts another, and returns the thread's new phase. */
static __always_inline enum phase begin_sleep(struct thread *thread, struct slot *slot, struct task_struct *task,
					      __u32 state, bool is_current, __u64 now)
{
	saved_registers *registers = registers_of(task);
	bool interruptible = state & TASK_INTERRUPTIBLE, stopped = state & TASK_STOPPED_OR_TRACED, has_path = false;
	__s32 syscall = stopped ? -1 : syscall_number(registers);
	__u32 traits = traits_of(syscall);
	/* A thread that is being woken already has neither bit, and will hardly sleep at all. */
	bool idle = traits & WAITS_FOR_WORK && !(state & TASK_UNINTERRUPTIBLE);
	enum kind kind = BLOCKED;
	__u64 file = 0, target;

	if (slot->of_agent) {
		if (traits & (NAP | ENDS_NAPS))
			slot->naps_since = traits & NAP ? slot->naps_since ?: now : 0;
		return idle ? IDLE : ASLEEP;
	}
	/* Reclaim never sleeps like this, so its end was missed. */
	if (interruptible)
		slot->reclaim_since = thread->reclaim_since = 0;
	if (thread->reclaim_since)
		return ASLEEP;
	if (idle && !record_idle) {
		close_run(thread, slot);
		return IDLE;
	}

	if (traits & TAKES_DESCRIPTOR) {
		file = file_of_descriptor(task, first_argument(registers));
	} else if (syscall < 0 && !stopped && instruction_of(registers) == thread->fault_instruction) {
		kind = PAGE_FAULT;
		file = file_mapped_at((__u64)BPF_CORE_READ(task, mm), thread->fault_address);
	}
	/* The next file to be opened often gets the address of the last one closed. */
	target = file && !interruptible ? file ^ (__u64)BPF_CORE_READ((struct file *)file, f_inode) << 16 : file;
	if (is_current && traits & (TAKES_PATH | TAKES_PATH_SECOND)) {
		target = read_path(traits & TAKES_PATH ? first_argument(registers) : second_argument(registers));
		has_path = target;
	}

	if (!thread->run_open || !thread->run_merges || interruptible || stopped || thread->run.kind != kind ||
	    thread->run.number != syscall || thread->target != target) {
		close_run(thread, slot);
		open_run(thread, slot, kind, now);
		thread->run_merges = !interruptible && !stopped;
		thread->run.number = syscall;
		thread->run.idle = idle;
		thread->run.address = thread->fault_address;
		thread->target = target;
		thread->file = file;
		if (has_path)
			keep_path(&thread->run);
	}
	thread->run_sleeping = true;
	alert(now);
	return idle ? IDLE : ASLEEP;
}

static __always_inline void end_sleep(struct thread *thread, __u64 since, __u64 now)
{
	thread->run.end = now;
	thread->run.sleep_count++;
	thread->run.part += elapsed(since, now);
}
