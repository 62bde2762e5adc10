// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/*
 * Each fsync(2) of the JVM, which JFR does not see when it comes from FileDescriptor.sync(). Needs only tracepoints.
 *
 *   -javaagent:bpfjfr.jar=load=syncs.bpf.o,var.target_pid=%p
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

const volatile __u32 target_pid;

/* Becomes the event type bpf.syncs.events. start_ns, duration_ns and tid set its time and its thread. */
struct event {
	__u64 start_ns;
	__u64 duration_ns;
	__u32 tid;
	int fd;
	int result;
};

/* clang describes a struct in BTF only if a global mentions it. */
const struct event *unused;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 20);
} events SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4096);
	__type(key, __u32);
	__type(value, struct event);
} in_progress SEC(".maps");

/* As in the tracepoints' format files: the first argument on entry, the result on exit. */
struct syscall_record {
	__u64 common;
	__s64 number;
	__s64 value;
};

/* Both programs return 1. Returning 0 would hide the event from perf and every other listener on the host. */
SEC("tracepoint/syscalls/sys_enter_fsync")
int fsync_begins(struct syscall_record *record)
{
	__u64 ids = bpf_get_current_pid_tgid();
	struct event event;

	if (ids >> 32 != target_pid)
		return 1;
	__builtin_memset(&event, 0, sizeof(event));
	event.start_ns = bpf_ktime_get_ns();
	event.tid = ids;
	event.fd = record->value;
	bpf_map_update_elem(&in_progress, &event.tid, &event, BPF_ANY);
	return 1;
}

SEC("tracepoint/syscalls/sys_exit_fsync")
int fsync_ends(struct syscall_record *record)
{
	__u32 tid = bpf_get_current_pid_tgid();
	struct event *event = bpf_map_lookup_elem(&in_progress, &tid);

	if (!event)
		return 1;
	event->duration_ns = bpf_ktime_get_ns() - event->start_ns;
	event->result = record->value;
	bpf_ringbuf_output(&events, event, sizeof(*event), 0);
	bpf_map_delete_elem(&in_progress, &tid);
	return 1;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
