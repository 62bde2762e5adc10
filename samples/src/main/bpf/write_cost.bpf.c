// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/*
 * How long each of the JVM's writes takes inside the kernel, and how far a counter moves meanwhile. Needs kprobes.
 * Without a hardware PMU, put cpu-clock in the place of cycles.
 *
 *   -javaagent:bpfjfr.jar=load=write_cost.bpf.o,var.target_pid=%p,maps.counters.event=cycles
 */
#include <stdbool.h>
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

/* Long.MIN_VALUE, which bpfjfr and JFR's tools read as "no value". */
#define ABSENT (-0x7fffffffffffffffLL - 1)

const volatile __u32 target_pid;

/* Becomes the event type bpf.write_cost.writes. */
struct write {
	__u64 start_ns;
	__u64 timestamp_ns;
	__s64 counter_delta; /* per CPU, so it includes other threads if this one slept */
	__u32 tid;
	__u32 cpu;
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 20);
} writes SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4096);
	__type(key, __u32);
	__type(value, struct write);
} in_progress SEC(".maps");

/* Negative on error. bpf_perf_event_read_value is the better helper, but some kernels refuse it in kprobes. */
static __s64 read_counter(void)
{
	return bpf_perf_event_read(&counters, BPF_F_CURRENT_CPU);
}

/* Both programs return 1. Returning 0 would hide the event from perf and every other listener on the host. */
SEC("kprobe/vfs_write")
int write_begins(void *context)
{
	__u64 ids = bpf_get_current_pid_tgid();
	struct write write = { .tid = ids, .cpu = bpf_get_smp_processor_id() };

	if (ids >> 32 != target_pid)
		return 1;
	write.start_ns = bpf_ktime_get_ns();
	write.counter_delta = read_counter();
	bpf_map_update_elem(&in_progress, &write.tid, &write, BPF_ANY);
	return 1;
}

SEC("kretprobe/vfs_write")
int write_ends(void *context)
{
	__u32 tid = bpf_get_current_pid_tgid();
	struct write *write = bpf_map_lookup_elem(&in_progress, &tid);
	__s64 before, after;
	bool comparable;

	if (!write)
		return 1;
	before = write->counter_delta;
	after = read_counter();
	/* Each CPU has its own counter, so the difference is meaningless if the thread has migrated. */
	comparable = before >= 0 && after >= 0 && write->cpu == bpf_get_smp_processor_id();
	write->counter_delta = comparable ? after - before : ABSENT;
	write->timestamp_ns = bpf_ktime_get_ns();
	bpf_ringbuf_output(&writes, write, sizeof(*write), 0);
	bpf_map_delete_elem(&in_progress, &tid);
	return 1;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
