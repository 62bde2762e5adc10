/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* TCP retransmissions on the JVM's sockets. They run from timers, so the current task says nothing about the owner. */
#pragma once

#include "listeners.h"

#define TCP_FIN_WAIT1 4
#define TCP_CLOSE 7
#define TCP_LAST_ACK 9

/* A closed socket has no file, but may go on sending for minutes. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 4096);
	__type(key, __u64);
	__type(value, __u32);
} closing SEC(".maps");

/* A file keeps its creator's credentials. Threads share that struct, while a child process gets a copy. */
static __always_inline bool was_opened_by_jvm(struct sock *sk)
{
	__u64 credentials = (__u64)BPF_CORE_READ(sk, sk_socket, file, f_cred);

	return credentials && credentials == shared.jvm_credentials;
}

SEC("tp_btf/inet_sock_set_state")
int bpfjfr_tcp_state(__u64 *args)
{
	__u64 key = args[0];
	__u32 before = args[1], state = args[2];

	/* A new connection starts as a copy of its listener, in that state too. A socket that is closed has lost its file. */
	if (state == TCP_LISTEN ? was_opened_by_jvm((void *)args[0]) : before == TCP_LISTEN && state == TCP_CLOSE)
		send_listener(as_scalar((void *)args[0]), state == TCP_CLOSE);
	if ((state == TCP_FIN_WAIT1 || state == TCP_LAST_ACK) && was_opened_by_jvm((void *)args[0]))
		bpf_map_update_elem(&closing, &key, &state, BPF_ANY);
	else if (state == TCP_CLOSE && bpf_map_lookup_elem(&closing, &key))
		bpf_map_delete_elem(&closing, &key);
	return 0;
}

SEC("tp_btf/tcp_retransmit_skb")
int bpfjfr_tcp_retransmit(__u64 *args)
{
	struct retransmit record = { .kind = RECORD_RETRANSMIT };
	__u64 key = args[0];

	if (bpf_core_field_exists(((struct trace_event_raw_tcp_retransmit_skb *)0)->err) && (int)args[2])
		return 0;
	if (!was_opened_by_jvm((void *)args[0]) && !bpf_map_lookup_elem(&closing, &key))
		return 0;
	if (shared.retransmit_allowance && shared.counts.sent_retransmits >= shared.retransmit_allowance) {
		__sync_fetch_and_add(&shared.omitted_retransmits, 1);
		return 0;
	}
	__sync_fetch_and_add(&shared.counts.sent_retransmits, 1);
	record.time_ns = bpf_ktime_get_ns();
	read_endpoints(&record.endpoints, (void *)args[0]);
	send(&record, sizeof(record));
	return 0;
}
