/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/*
 * Sends only the stalls that may be among a period's longest, and adds up the others. The collector makes the final
 * choice when the period ends. See StallSelection.java.
 */
#pragma once

#include "targets.h"

#define SHORTEST_CLASS_SHIFT 17 /* about 0.1 ms */
#define MAX_SUBJECTS 16 /* for each cause, so that many peers crowd out no culprit */
#define ALLOWANCE_WHILE_BEHIND 8
#define NO_STACK_TRAIT (1 << 9)

/* Stalls with equal keys share a total. */
struct omitted_key {
	__u32 period;
	__u32 traits;
	__u64 subject; /* a hash; 0 for all those beyond MAX_SUBJECTS */
};

/* A value is the first of its stalls, which describes them all. The collector deletes it after its period. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 512);
	__type(key, struct omitted_key);
	__type(value, struct stall);
} omitted SEC(".maps");

static __always_inline __u32 allowance_of(__u64 cause)
{
	asm volatile("" : "+r"(cause));
	return cause < CAUSE_COUNT ? shared.allowances[cause] : 0;
}

/* 0 if the stall must be sent. See StallRecorder.record. */
static __always_inline __u32 allowance_for(struct thread *thread)
{
	struct stall_header *header = &thread->pending_stall.header;
	__u32 allowance = allowance_of(header->cause);
	bool settings_differ = allowance != allowance_of(RECLAIM) || threshold_of(header->cause) != threshold_of(RECLAIM);

	if (header->cause == STOPPED && thread->key == jvm_pid)
		return 0;
	return header->may_be_over_high && settings_differ ? 0 : allowance;
}

/* Four classes for each doubling. */
__noinline __u32 length_class(__u64 length)
{
	__u64 units = length >> (SHORTEST_CLASS_SHIFT - 2);

	for (__u32 first = 0; first < LENGTH_CLASSES; first += 4, units >>= 1)
		if (units < 8)
			return units < 4 ? 0 : first + units - 4;
	return LENGTH_CLASSES - 1;
}

__noinline __u32 sent_in_class_or_longer(__u64 class)
{
	__u32 sent = 0;

	for_at_most(i, LENGTH_CLASSES - class, LENGTH_CLASSES) {
		__u64 index = LENGTH_CLASSES - 1 - i;

		asm volatile("" : "+r"(index));
		if (index < LENGTH_CLASSES)
			sent += shared.counts.sent_stalls[index];
	}
	return sent;
}

/* While the collector is behind, only the very longest are sent, which leaves room in the ring for the ends of threads. */
static __always_inline bool may_be_kept(__u64 class, __u32 allowance)
{
	bool is_behind = bpf_ringbuf_query(&records, BPF_RB_AVAIL_DATA) > RING_BYTES / 4;

	return sent_in_class_or_longer(class) < (is_behind ? smaller(allowance, ALLOWANCE_WHILE_BEHIND) : allowance);
}

__noinline __u64 subject_hash(thread_ref ref)
{
	struct thread *thread = thread_of(ref);
	struct subject *subject;
	__u64 hash = 0, *words;

	if (!thread)
		return 0;
	subject = &thread->pending_stall.subject;
	words = (__u64 *)subject->text;
	if (thread->pending_stall.header.cause == RUN_QUEUE)
		return thread->pending_stall.payload.run_queue.culprit_key;
	if (subject->kind == ENDPOINTS) {
		words = (__u64 *)subject->endpoints.remote;
		return mix(mix(mix(0, subject->endpoints.remote_port),
			       subject->endpoints.family == AF_INET6 ? words[0] : (__u32)words[0]),
			   subject->endpoints.family == AF_INET6 ? words[1] : 0) | 1;
	}
	for_at_most(i, (subject->length + 7) / 8, TEXT_BYTES / 8) {
		__u64 left = subject->length - 8 * i, index = i;

		asm volatile("" : "+r"(index));
		if (index < TEXT_BYTES / 8)
			hash = mix(hash, left < 8 ? words[index] << (64 - 8 * left) : words[index]);
	}
	return hash | 1;
}

/* Everything but the subject that a verdict depends on. */
static __always_inline __u32 traits_of_stall(struct stall *stall)
{
	union stall_payload *payload = &stall->payload;
	__u32 own = 0;

	if (stall->header.cause == BLOCKED)
		own = (payload->blocked.syscall & 1023) << 1 | payload->blocked.idle;
	else if (stall->header.cause == RECLAIM)
		own = payload->reclaim.kind;
	else if (stall->header.cause == STOPPED)
		own = payload->stopped.kind;
	own |= stall->header.wait.cause << 11 | stall->header.wait.detail << 15 | stall->header.wait.timed_out << 20;
	return own << 10 | (stall->header.frame_count ? 0 : NO_STACK_TRAIT) | stall->header.may_be_over_high << 8 |
	       stall->subject.kind << 4 | stall->header.cause;
}

static __always_inline __u32 culprit_hash(struct stall *stall)
{
	struct cpu_holder *culprit = &stall->payload.run_queue.culprit;
	__u64 *name = (__u64 *)culprit->name;

	if (stall->header.cause != RUN_QUEUE || stall->payload.run_queue.several_culprits)
		return 0;
	return mix(mix(mix(0, culprit->host_pid), name[0]), name[1]) >> 32 | 1;
}

__noinline int classify(thread_ref ref)
{
	struct thread *thread = thread_of(ref);

	if (thread) {
		thread->pending_stall.header.traits = traits_of_stall(&thread->pending_stall);
		thread->pending_stall.header.subject_hash = subject_hash(ref);
		thread->pending_stall.header.culprit_hash = culprit_hash(&thread->pending_stall);
	}
	return 0;
}

/*
 * Adds the thread's stall to its total, and returns whether it did. Without may_create, the stall's kernel stack has yet
 * to be read, and only a total that has one is used.
 */
__noinline int add_to_omitted(thread_ref ref, bool may_create)
{
	struct thread *thread = thread_of(ref);
	struct omitted_key id = { .period = shared.period };
	struct stall *stall, *total;
	__u64 from, time, cause;

	if (!thread)
		return false;
	stall = &thread->pending_stall;
	cause = stall->header.cause;
	asm volatile("" : "+r"(cause));
	if (cause >= CAUSE_COUNT)
		return false;
	classify(ref);
	id.traits = stall->header.traits & ~(may_create ? 0 : NO_STACK_TRAIT);
	id.subject = stall->header.subject_hash;
	total = bpf_map_lookup_elem(&omitted, &id);
	if (!total && shared.counts.subjects[cause] >= MAX_SUBJECTS) {
		id.subject = 0;
		total = bpf_map_lookup_elem(&omitted, &id);
	}
	if (!total && may_create) {
		if (!bpf_map_update_elem(&omitted, &id, stall, BPF_NOEXIST))
			__sync_fetch_and_add(&shared.counts.subjects[cause], 1);
		total = bpf_map_lookup_elem(&omitted, &id);
	}
	if (!total)
		return false;
	from = thread->reported_until_ns > stall->header.start_ns ? thread->reported_until_ns : stall->header.start_ns;
	time = elapsed(from, stall->header.end_ns);
	__sync_fetch_and_add(&total->omitted.count, from == stall->header.start_ns);
	__sync_fetch_and_add(&total->omitted.time, time);
	if (cause != RUN_QUEUE)
		return true;
	__sync_fetch_and_add(&total->omitted.culprit_time, smaller(stall->payload.run_queue.culprit_time, time));
	__sync_fetch_and_add(&total->omitted.cpu_idle_time, smaller(stall->payload.run_queue.cpu_idle_time, time));
	if (total->header.culprit_hash != stall->header.culprit_hash)
		total->header.culprit_hash = 0;
	return true;
}

static __always_inline __u64 class_of(struct stall *stall)
{
	return length_class(elapsed(stall->header.start_ns, stall->header.end_ns));
}

/* Tries to omit a stall that lacks only its kernel stack, which is the costly part. */
__noinline int omit_early(thread_ref ref)
{
	struct thread *thread = thread_of(ref);
	__u32 allowance = thread ? allowance_for(thread) : 0;

	return thread && allowance && !may_be_kept(class_of(&thread->pending_stall), allowance) &&
	       add_to_omitted(ref, false);
}

__noinline int send_or_omit(thread_ref ref)
{
	struct thread *thread = thread_of(ref);
	struct stall *stall;
	__u32 allowance;
	__u64 class;

	if (!thread)
		return 0;
	stall = &thread->pending_stall;
	allowance = allowance_for(thread);
	classify(ref);
	if (!allowance) {
		send(stall, sizeof(*stall));
		return 0;
	}
	class = class_of(stall);
	if (may_be_kept(class, allowance) && try_to_send(stall, sizeof(*stall))) {
		asm volatile("" : "+r"(class));
		if (class < LENGTH_CLASSES)
			__sync_fetch_and_add(&shared.counts.sent_stalls[class], 1);
	} else if (!add_to_omitted(ref, true)) {
		__sync_fetch_and_add(&shared.dropped, 1);
	}
	return 0;
}
