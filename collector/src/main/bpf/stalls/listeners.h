/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* The JVM's listening TCP sockets. No tracepoint tells of an overflow, so the collector reads their counts of drops. */
#pragma once

#include "sockets.h"

static __always_inline void read_listener(struct listener *record, struct sock *sk)
{
	record->kind = RECORD_LISTENER;
	record->sock = (__u64)sk;
	record->drops = BPF_CORE_READ(sk, sk_drops.counter);
	record->backlog = BPF_CORE_READ(sk, sk_max_ack_backlog);
	read_endpoints(&record->endpoints, sk);
}

static __always_inline void send_listener(__u64 sock, bool closed)
{
	struct listener record = { .closed = closed };

	read_listener(&record, (void *)sock);
	send(&record, sizeof(record));
}

/* Finds those that were opened before the hooks were attached. */
SEC("iter/task_file")
int bpfjfr_find_listeners(struct bpf_iter__task_file *context)
{
	struct task_struct *task = context->task;
	struct sock *sk;
	__u64 file;

	if (!task || task->tgid != jvm_pid)
		return 0;
	file = as_scalar(context->file);
	sk = sock_of(file);
	if (type_of_file(file) == S_IFSOCK && BPF_CORE_READ(sk, sk_protocol) == IPPROTO_TCP &&
	    BPF_CORE_READ(sk, __sk_common.skc_state) == TCP_LISTEN)
		send_listener((__u64)sk, false);
	return 0;
}

/* Writes the present state of a batch of them. The reader stops after one task. */
SEC("iter/task")
int bpfjfr_listeners(struct bpf_iter__task *context)
{
	for (int i = 0; i < ADDRESS_BATCH && shared.addresses[i]; i++) {
		struct listener record = {};

		read_listener(&record, (void *)shared.addresses[i]);
		bpf_seq_write(context->meta->seq, &record, sizeof(record));
	}
	return 0;
}
