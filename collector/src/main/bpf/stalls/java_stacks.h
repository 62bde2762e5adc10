/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/*
 * Copies the Java stacks of stalls, of a sample of the shorter waits, and of wakers. A wait's length is known in
 * sched_switch, but the thread's memory cannot be read there. So that hook leaves a request for the thread, which the
 * hook at the end of the same switch serves.
 */
#pragma once

#include "counting.h"
#include "throttle.h"

/* A thread has to wait for this long between samples, so they go to where the time does. */
#define WAIT_NS_PER_SAMPLE 2000000

/* The JVM keeps a stack for some seconds only, so a stall of many sleeps gets a new one this often. */
#define STACK_RENEWAL_NS 2000000000ULL

struct stack_request {
	bpfjfr_stack_t id; /* 0 if there is none */
	__u32 host_tid;
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct stack_request);
} stack_requests SEC(".maps");

static __always_inline struct stack_request *stack_request(void)
{
	__u32 zero = 0;

	return bpf_map_lookup_elem(&stack_requests, &zero);
}

static __always_inline bool is_due(struct bpfjfr_rate *rate, __u64 now)
{
	return rate->interval_ns && bpfjfr__is_due(rate, now);
}

/* Code can be unloaded while a copy waits, so the reader is woken for those that come seldom. */
__noinline int copy_stack(bpfjfr_stack_t id)
{
	struct bpfjfr_stack_settings *settings = bpfjfr__settings();
	__u64 now = bpf_ktime_get_ns();
	bool wakes = is_due(&shared.rates.reader_wakeups, now);

	if (!settings || !bpfjfr__copy_stack(settings, id, now, wakes))
		return false;
	if (wakes)
		bpfjfr__charge(&shared.rates.reader_wakeups, now);
	return true;
}

static __always_inline int serve_stack_request(void)
{
	struct stack_request *request = stack_request();

	if (request && request->id) {
		if (request->host_tid == (__u32)bpf_get_current_pid_tgid())
			copy_stack(request->id);
		request->id = 0;
	}
	return 0;
}

/* Since Linux 6.16. */
SEC("tp_btf/sched_exit_tp")
int bpfjfr_resume(void *context)
{
	return serve_stack_request();
}

/* For finish_task_switch(), in older kernels. */
SEC("kprobe")
int bpfjfr_resume_kprobe(void *context)
{
	return serve_stack_request();
}

/* A request that no hook has served is void, for the thread has moved on. */
static __always_inline void forget_stack_request(void)
{
	struct stack_request *request = stack_request();

	if (request)
		request->id = 0;
}

/* For the thread that is getting this CPU. A sleep and the queueing after it share one copy. */
static __always_inline bpfjfr_stack_t request_stack(__u32 host_tid, __u64 now)
{
	struct stack_request *request = stack_request();

	if (!request || !shared.copies_on_resume)
		return 0;
	if (!request->id)
		*request = (struct stack_request){ bpfjfr__new_id(now), host_tid };
	return request->id;
}

/* Gives the thread's pending stall a stack. Unless the thread is the current one, it must be getting this CPU. */
__noinline int add_java_stack(thread_ref ref, bool is_current, __u64 now)
{
	struct thread *thread = thread_of(ref);
	bpfjfr_stack_t id;
	__u64 index;

	if (!thread)
		return 0;
	index = class_of(&thread->pending_stall) / 8;
	asm volatile("" : "+r"(index));
	if (index >= LENGTH_CLASSES / 8 || !is_due(&shared.rates.stalls[index], now))
		return 0;
	bpfjfr__charge(&shared.rates.stalls[index], now);
	id = is_current ? bpfjfr__new_id(now) : request_stack(thread->key, now);
	if (is_current)
		copy_stack(id);
	thread->pending_stall.header.java_stack = id;
	thread->stack_copied_ns = now;
	return 0;
}

static __always_inline bool needs_new_java_stack(struct thread *thread, __u64 now)
{
	return thread->pending_described && elapsed(thread->stack_copied_ns, now) > STACK_RENEWAL_NS;
}

/* For the sleep that has just been counted under this target, of a thread that is getting this CPU. */
__noinline int sample_wait(thread_ref ref, __u32 target, __u64 now)
{
	struct bpfjfr_rate *of_target = &shared.rates.samples_by_target[target % 64];
	struct sampled_wait sample = { RECORD_WAIT_SAMPLE };
	struct thread *thread = thread_of(ref);
	struct slot *slot = slot_of(thread);

	if (!thread || !slot || !is_due(&shared.rates.samples, now) || !is_due(of_target, now))
		return 0;
	bpfjfr__charge(&shared.rates.samples, now);
	bpfjfr__charge(of_target, now);
	sample.tid = slot->tid;
	sample.target = target;
	sample.since_ns = thread->wait.since_ns;
	sample.until_ns = thread->wait.until_ns;
	sample.java_stack = request_stack(thread->key, now);
	__builtin_memcpy(sample.thread_name, slot->name, sizeof(slot->name));
	try_to_send(&sample, sizeof(sample));
	return 0;
}

static __always_inline void consider_sampling(struct thread *thread, __u32 target, __u64 now)
{
	__u64 length = elapsed(thread->wait.since_ns, thread->wait.until_ns);

	if (thread->wait.kind.idle || length >= shared.thresholds[BLOCKED])
		return;
	thread->unsampled_wait_ns += length;
	if (thread->unsampled_wait_ns < WAIT_NS_PER_SAMPLE)
		return;
	thread->unsampled_wait_ns = 0;
	sample_wait(ref_to(thread), target, now);
}

/* The current thread is waking the task from a futex. */
__noinline int sample_wakeup(thread_ref ref, __u64 task, __u64 now)
{
	struct sampled_wait sample = { RECORD_WAKEUP };
	struct bpfjfr_stack_settings *settings;
	struct thread *thread = thread_of(ref), *waker;
	struct slot *slot = slot_of(thread), *waker_slot;
	struct bpfjfr_rate *rate;

	if (!thread || !slot || slot->phase < ASLEEP || slot->is_agent_thread)
		return 0;
	rate = is_nested(thread) ? &shared.rates.nested_wakeups : &shared.rates.outermost_wakeups;
	settings = is_due(rate, now) ? bpfjfr__settings() : NULL;
	if (!settings || !find_current(&waker, &waker_slot) || waker_slot->is_agent_thread)
		return 0;
	/* The JVM's own threads, such as the compilers, wait without Java frames. */
	if (bpfjfr__word(bpfjfr__java_thread(settings, task) + settings->jvm.anchor_sp) - thread->wait.stack_pointer > 1 << 20)
		return 0;
	sample.java_stack = bpfjfr__new_id(now);
	if (!copy_stack(sample.java_stack))
		return 0;
	bpfjfr__charge(rate, now);
	sample.tid = slot->tid;
	sample.waker = waker_slot->tid;
	sample.since_ns = slot->phase_start_ns;
	sample.until_ns = now;
	__builtin_memcpy(sample.thread_name, waker_slot->name, sizeof(waker_slot->name));
	try_to_send(&sample, sizeof(sample));
	return 0;
}
