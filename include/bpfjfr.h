/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/*
 * Ring buffers whose drops bpfjfr reports exactly, as bpf.DataLoss. The kernel does not count them.
 * Include this after <linux/bpf.h> or vmlinux.h. Under any other loader, the ring is an ordinary one.
 *
 *   BPFJFR_RING(events, 1 << 20);
 *
 *   struct event *event = bpfjfr_reserve(events, sizeof(*event));    then bpf_ringbuf_submit() as usual
 *   bpfjfr_output(events, &record, sizeof(record), 0);
 *
 * Java stacks. A record with a member of this type becomes an event with the field javaStack:
 *
 *   struct event { ...; bpfjfr_stack_t stack; };
 *
 *   event->stack = bpfjfr_java_stack();
 */
#pragma once

#include <bpf/bpf_helpers.h>

/* Declares a ring buffer and its drop counter. The agent finds the counter by its name, bpfjfr_drops_NAME. */
#define BPFJFR_RING(name, bytes)                    \
	struct {                                    \
		__uint(type, BPF_MAP_TYPE_ARRAY);   \
		__uint(max_entries, 1);             \
		__type(key, __u32);                 \
		__type(value, __u64);               \
	} bpfjfr_drops_##name SEC(".maps");         \
	struct {                                    \
		__uint(type, BPF_MAP_TYPE_RINGBUF); \
		__uint(max_entries, bytes);         \
	} name SEC(".maps")

/* Counts a record as lost. The macros below call this; so can a program that drops a record for its own reasons. */
#define bpfjfr_count_drop(name) bpfjfr__increment(&bpfjfr_drops_##name)

/* Like bpf_ringbuf_reserve(), but counts a failure as a drop. */
#define bpfjfr_reserve(name, size)                                          \
	({                                                                  \
		void *bpfjfr__record = bpf_ringbuf_reserve(&name, size, 0); \
		if (!bpfjfr__record)                                        \
			bpfjfr_count_drop(name);                            \
		bpfjfr__record;                                             \
	})

/* Like bpf_ringbuf_output(), but counts a failure as a drop. */
#define bpfjfr_output(name, data, size, flags)                                      \
	({                                                                          \
		long bpfjfr__result = bpf_ringbuf_output(&name, data, size, flags); \
		if (bpfjfr__result)                                                 \
			bpfjfr_count_drop(name);                                    \
		bpfjfr__result;                                                     \
	})

static __always_inline void bpfjfr__increment(void *counter)
{
	__u32 first = 0;
	__u64 *count = bpf_map_lookup_elem(counter, &first);

	if (count)
		__sync_fetch_and_add(count, 1);
}

/* Stands for a Java stack in a record. 0 is none. */
typedef __u64 bpfjfr_stack_t;

/* All that follows serves bpfjfr_java_stack(), at the end. The agent finds the structs' members by their names. */

#define BPFJFR__MAX_CHUNKS 4
#define BPFJFR__NAME_BYTES 128

/* The part of a thread's stack that begins at address, or a part of its virtual thread's that is on the heap. */
struct bpfjfr_stack_copy {
	bpfjfr_stack_t id;
	__u64 time_ns, unloaded_classes, address;
	__u32 length;
	__u32 is_truncated;
	__u32 chunk_end; /* where a chunk's frames end, in bytes from address; 0 for the thread's own stack */
	__u32 has_chunks; /* whether the chunks that were sent before under this id can be trusted */
	__u64 pc, sp, fp, lr, bcp;
	__u64 anchor_sp, anchor_pc, anchor_fp;
	__u64 virtual_thread_id; /* 0 if none is mounted */
	__u32 name_length, name_is_utf16;
	char name[BPFJFR__NAME_BYTES];
};

/* The agent fills this in. Under any other loader it stays zero, and nothing is copied. */
struct bpfjfr_stack_settings {
	__u32 jvm_pid;
	/* Offsets in the kernel's structs, so that an object needs no CO-RE. */
	struct bpfjfr_task_layout {
		__u32 robust_list, stack, registers, pc, sp, fp, lr, bcp;
	} task;
	/* Offsets and addresses in the JVM, which StackLayout.java explains. */
	struct {
		__u64 java_thread, stack_base, unused_bytes, thread_state, in_java, anchor_sp, anchor_pc, anchor_fp;
		__u64 unloaded_classes, gc_active, oop_bytes, oop_base, oop_shift;
		__u64 continuation_entry, continuation, tail, chunk_parent, chunk_size, chunk_sp, chunk_bottom, chunk_stack;
		__u64 virtual_thread, platform_thread, thread_id, thread_name, string_bytes, string_coder, array_length;
		__u64 array_elements;
	} jvm;
	struct bpfjfr_rate {
		__u64 interval_ns, burst_ns, next_ns;
	} rate;
	__u64 wake_after_bytes, dropped;
	struct bpfjfr_stack_copy format; /* is here only to be in BTF */
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct bpfjfr_stack_settings);
} bpfjfr_stack_settings SEC(".maps") __attribute__((weak));

/* The agent enlarges it if it is used. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 16);
} bpfjfr_stack_copies SEC(".maps") __attribute__((weak));

static __always_inline __u64 bpfjfr__kernel_word(__u64 address)
{
	__u64 word = 0;

	bpf_probe_read_kernel(&word, sizeof(word), (void *)address);
	return word;
}

static __always_inline __u64 bpfjfr__word(__u64 address)
{
	__u64 word = 0;

	bpf_probe_read_user(&word, sizeof(word), (void *)address);
	return word;
}

/* The object that a field on the Java heap refers to. */
static __always_inline __u64 bpfjfr__object(const struct bpfjfr_stack_settings *settings, __u64 field)
{
	__u64 word = bpfjfr__word(field);

	if (settings->jvm.oop_bytes == sizeof(word))
		return word;
	return (__u32)word ? settings->jvm.oop_base + ((__u64)(__u32)word << settings->jvm.oop_shift) : 0;
}

/* NULL unless the current thread is the JVM's, and stacks are wanted. */
static __always_inline struct bpfjfr_stack_settings *bpfjfr__settings(void)
{
	__u32 first = 0;
	struct bpfjfr_stack_settings *settings = bpf_map_lookup_elem(&bpfjfr_stack_settings, &first);

	return settings && settings->jvm_pid && settings->jvm_pid == bpf_get_current_pid_tgid() >> 32 ? settings : 0;
}

/* HotSpot's Thread* lies in glibc's thread descriptor, near the head of the robust futex list. */
static __always_inline __u64 bpfjfr__java_thread(const struct bpfjfr_stack_settings *settings, __u64 task)
{
	return bpfjfr__word(bpfjfr__kernel_word(task + settings->task.robust_list) + settings->jvm.java_thread);
}

static __always_inline int bpfjfr__is_due(const struct bpfjfr_rate *rate, __u64 now)
{
	return rate->next_ns <= now + rate->burst_ns;
}

/* CPUs that race here get a few more than the rate. */
static __always_inline void bpfjfr__charge(struct bpfjfr_rate *rate, __u64 now)
{
	rate->next_ns = (rate->next_ns > now ? rate->next_ns : now) + rate->interval_ns;
}

static __always_inline bpfjfr_stack_t bpfjfr__new_id(__u64 now)
{
	return (__u64)bpf_get_prandom_u32() << 32 | (__u32)now | 1;
}

/* The verifier must know a record's size, so there are a few. The barrier keeps their branches apart. */
#define BPFJFR__RESERVE_UP_TO(kilobytes)                                                           \
	if (length <= kilobytes << 10) {                                                           \
		copy = bpf_ringbuf_reserve(&bpfjfr_stack_copies, sizeof(*copy) + (kilobytes << 10), 0); \
		asm volatile("" : "+r"(length));                                                   \
		if (length > kilobytes << 10)                                                      \
			length = kilobytes << 10;                                                  \
	} else

/* Reserves a record with these bytes of the current process, or as many as one can hold. NULL if that fails. */
static __always_inline struct bpfjfr_stack_copy *bpfjfr__copy(struct bpfjfr_stack_settings *settings,
							      bpfjfr_stack_t id, __u64 address, __u64 wanted)
{
	struct bpfjfr_stack_copy *copy;
	__u64 length = wanted < 64 << 10 ? wanted : 64 << 10;

	BPFJFR__RESERVE_UP_TO(2) BPFJFR__RESERVE_UP_TO(4) BPFJFR__RESERVE_UP_TO(8) BPFJFR__RESERVE_UP_TO(12)
	BPFJFR__RESERVE_UP_TO(16) BPFJFR__RESERVE_UP_TO(24) BPFJFR__RESERVE_UP_TO(32) BPFJFR__RESERVE_UP_TO(64)
	return 0;
	if (!copy) {
		__sync_fetch_and_add(&settings->dropped, 1);
		return 0;
	}
	if (bpf_probe_read_user(copy + 1, length, (void *)address)) {
		bpf_ringbuf_discard(copy, BPF_RB_NO_WAKEUP);
		return 0;
	}
	copy->id = id;
	copy->address = address;
	copy->length = length;
	copy->is_truncated = length < wanted;
	return copy;
}

/* After a yield, most of a virtual thread's frames stay in a list of chunks on the heap. */
static __always_inline void bpfjfr__copy_chunks(struct bpfjfr_stack_settings *settings, bpfjfr_stack_t id, __u64 entry)
{
	__u64 chunk = bpfjfr__object(settings, bpfjfr__word(entry + settings->jvm.continuation) + settings->jvm.tail);

#pragma nounroll
	for (int i = 0; i < BPFJFR__MAX_CHUNKS && chunk; i++) {
		__u64 size = (__u32)bpfjfr__word(chunk + settings->jvm.chunk_size);
		__u64 sp = (__u32)bpfjfr__word(chunk + settings->jvm.chunk_sp);
		__u64 bottom = (__u32)bpfjfr__word(chunk + settings->jvm.chunk_bottom);

		if (sp < bottom) {
			/* The first frame's pc and fp are the two words below sp. */
			struct bpfjfr_stack_copy *copy =
				bpfjfr__copy(settings, id, chunk + settings->jvm.chunk_stack + 8 * (sp - 2), 8 * (size - sp + 2));

			if (!copy)
				return;
			copy->chunk_end = 8 * (bottom - sp + 2);
			bpf_ringbuf_submit(copy, BPF_RB_NO_WAKEUP);
		}
		chunk = bpfjfr__object(settings, chunk + settings->jvm.chunk_parent);
	}
}

static __always_inline void bpfjfr__name_virtual_thread(const struct bpfjfr_stack_settings *settings,
							struct bpfjfr_stack_copy *copy, __u64 thread)
{
	__u64 object = bpfjfr__word(bpfjfr__word(thread + settings->jvm.virtual_thread));
	__u64 name = bpfjfr__object(settings, object + settings->jvm.thread_name);
	__u64 bytes = bpfjfr__object(settings, name + settings->jvm.string_bytes);
	__u64 length = (__u32)bpfjfr__word(bytes + settings->jvm.array_length);

	if (object == bpfjfr__word(bpfjfr__word(thread + settings->jvm.platform_thread)))
		return;
	asm volatile("" : "+r"(length));
	if (length > sizeof(copy->name))
		length = sizeof(copy->name);
	bpf_probe_read_user(copy->name, length, (void *)(bytes + settings->jvm.array_elements));
	copy->name_length = length;
	copy->name_is_utf16 = (__u8)bpfjfr__word(name + settings->jvm.string_coder);
	copy->virtual_thread_id = bpfjfr__word(object + settings->jvm.thread_id);
}

/* Objects move during a pause, which a thread that is in the kernel does not wait for. */
static __always_inline int bpfjfr__heap_is_still(const struct bpfjfr_stack_settings *settings)
{
	return !(__u8)bpfjfr__word(settings->jvm.gc_active);
}

/* Copies the current thread's stack, if it has Java frames, and returns whether it did. */
static __always_inline int bpfjfr__copy_stack(struct bpfjfr_stack_settings *settings, bpfjfr_stack_t id, __u64 now,
					      int wakes_reader)
{
	__u64 task = bpf_get_current_task(), thread = bpfjfr__java_thread(settings, task);
	__u64 registers = bpfjfr__kernel_word(task + settings->task.stack) + settings->task.registers;
	__u64 sp = bpfjfr__kernel_word(registers + settings->task.sp);
	__u64 anchor = bpfjfr__word(thread + settings->jvm.anchor_sp);
	__u64 start = anchor ? anchor - 16 : sp, end, entry;
	struct bpfjfr_stack_copy *copy;
	int has_chunks;

	if (!thread || (!anchor && (__u32)bpfjfr__word(thread + settings->jvm.thread_state) != settings->jvm.in_java))
		return 0;
	entry = settings->jvm.continuation_entry ? bpfjfr__word(thread + settings->jvm.continuation_entry) : 0;
	end = entry ? entry : bpfjfr__word(thread + settings->jvm.stack_base) - settings->jvm.unused_bytes;
	/* A thread that runs no Java code has other data where a JavaThread has these. */
	if (start + 16 < sp || start >= end || end - sp >= 1ULL << 31)
		return 0;
	has_chunks = entry && bpfjfr__heap_is_still(settings);
	if (has_chunks)
		bpfjfr__copy_chunks(settings, id, entry);
	copy = bpfjfr__copy(settings, id, start, end - start);
	if (!copy)
		return 0;
	copy->chunk_end = copy->virtual_thread_id = 0;
	if (has_chunks)
		bpfjfr__name_virtual_thread(settings, copy, thread);
	copy->has_chunks = has_chunks && bpfjfr__heap_is_still(settings);
	copy->time_ns = now;
	copy->unloaded_classes = bpfjfr__word(settings->jvm.unloaded_classes);
	copy->sp = sp;
	copy->pc = bpfjfr__kernel_word(registers + settings->task.pc);
	copy->fp = bpfjfr__kernel_word(registers + settings->task.fp);
	copy->lr = bpfjfr__kernel_word(registers + settings->task.lr);
	copy->bcp = bpfjfr__kernel_word(registers + settings->task.bcp);
	copy->anchor_sp = anchor;
	copy->anchor_pc = bpfjfr__word(thread + settings->jvm.anchor_pc);
	copy->anchor_fp = bpfjfr__word(thread + settings->jvm.anchor_fp);
	/* Waking the reader costs microseconds, so that is left to its timer until the ring passes a mark. */
	wakes_reader |= bpf_ringbuf_query(&bpfjfr_stack_copies, BPF_RB_AVAIL_DATA) - settings->wake_after_bytes < 80 << 10;
	bpf_ringbuf_submit(copy, wakes_reader ? BPF_RB_FORCE_WAKEUP : BPF_RB_NO_WAKEUP);
	return 1;
}

/*
 * Copies the current thread's Java stack, as far as the option stack= allows, and returns what stands for it in a record.
 * It needs a GPL-compatible licence, and a type of program that may call bpf_probe_read_user().
 */
static __always_inline bpfjfr_stack_t bpfjfr_java_stack(void)
{
	struct bpfjfr_stack_settings *settings = bpfjfr__settings();
	bpfjfr_stack_t id;
	__u64 now;

	if (!settings)
		return 0;
	now = bpf_ktime_get_ns();
	if (!bpfjfr__is_due(&settings->rate, now))
		return 0;
	id = bpfjfr__new_id(now);
	if (!bpfjfr__copy_stack(settings, id, now, 0))
		return 0;
	bpfjfr__charge(&settings->rate, now);
	return id;
}
