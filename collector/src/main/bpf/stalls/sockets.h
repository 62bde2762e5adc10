/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Why a thread waits for a socket. TCP's state is read as the wait begins, and again as it ends. */
#pragma once

#include "targets.h"

#define IPPROTO_TCP 6
#define TCP_SYN_SENT 2
#define TCP_LISTEN 10
#define TCP_NAGLE_OFF 1
#define ICSK_ACK_TIMER 2
#define TCP_CHRONO_RWND_LIMITED 2

/* What two hosts may take, beyond the round trip, to answer an ACK with the data that was held back. */
#define ACK_REPLY_NS 500000

static __always_inline __u32 type_of_file(__u64 file)
{
	struct inode *inode = READ((struct file *)file, f_inode);

	return READ(inode, i_mode) & S_IFMT;
}

static __always_inline struct sock *sock_of(__u64 file)
{
	struct socket *socket = READ((struct file *)file, private_data);

	return READ(socket, sk);
}

/* Tells peers apart without naming them. 0 for a socket that has none. */
__hot __u64 peer_key(__u64 address)
{
	struct sock_common *common = (void *)address;
	__u16 family = READ(common, skc_family), port = READ(common, skc_dport);
	__u64 words[2] = {};

	if (family == AF_UNIX) {
		struct unix_address *name = unix_name((void *)address);

		if (!bpf_core_type_exists(struct unix_sock))
			return 0;
		/* The end of the name guards against the reuse of its address. */
		return name ? mix((__u64)name, word_at((void *)&name->name + BPF_CORE_READ(name, len) - 8)) | 1 : 0;
	}
	if (!port || (family != AF_INET && family != AF_INET6))
		return 0;
	if (family == AF_INET6 && bpf_core_field_exists(common->skc_v6_daddr))
		bpf_core_read(words, sizeof(words), &common->skc_v6_daddr);
	else
		words[0] = READ(common, skc_daddr);
	return mix(mix(mix(0, port), words[0]), words[1]) | 1;
}

/* Whether reading from it is waiting for work: it listens, was accepted, or has no named peer. */
__hot int awaits_requests(__u64 address)
{
	struct sock *sk = (void *)address;
	struct unix_sock *own = (void *)address, *peer;

	if (READ(sk, __sk_common.skc_family) != AF_UNIX)
		/* An accepted socket inherits the listener's limit. */
		return READ(sk, sk_max_ack_backlog) || !READ(sk, __sk_common.skc_dport);
	if (!bpf_core_type_exists(struct unix_sock))
		return false;
	peer = (void *)BPF_CORE_READ(own, peer);
	return !BPF_CORE_READ(peer, addr);
}

/* For how many jiffies in all the peer's window has held data back. */
static __always_inline __u32 window_limited(struct tcp_sock *tcp, __u32 now)
{
	bool is_limited = BPF_CORE_READ_BITFIELD_PROBED(tcp, chrono_type) == TCP_CHRONO_RWND_LIMITED;

	return READ(tcp, chrono_stat[TCP_CHRONO_RWND_LIMITED - 1]) + (is_limited ? now - READ(tcp, chrono_start) : 0);
}

/* Whether data has come since the last write. The socket's own times are in jiffies, too coarse for a near peer. */
static __always_inline bool has_received(struct tcp_sock *tcp, __u32 written, struct last_read *last)
{
	struct inet_connection_sock *connection = (void *)tcp;
	__u32 received = READ(tcp, rcv_nxt);

	if (last->sock != (__u64)tcp || last->written != written)
		*last = (struct last_read){ (__u64)tcp, written, received };
	return received != last->received ||
	       (__s32)(READ(connection, icsk_ack.lrcvtime) - READ(tcp, lsndtime)) > 0;
}

/* The detail of a wait on an established connection, as far as its start shows. */
static __always_inline enum wait_detail detail_at_start(struct tcp_sock *tcp, struct tcp_start *start,
							struct last_read *last, bool writing)
{
	struct inet_connection_sock *connection = (void *)tcp;
	__u32 sent = READ(tcp, snd_nxt), acknowledged = READ(tcp, snd_una);
	__u32 unsent = start->written - sent, segment = READ(tcp, mss_cache);
	__s32 room = acknowledged + READ(tcp, snd_wnd) - sent;

	if (unsent && room < (__s32)smaller(unsent, segment))
		return FULL_WINDOW;
	if (writing) {
		start->window_limited = window_limited(tcp, start->jiffies);
		return FULL_BUFFER;
	}
	if (unsent && unsent < segment && sent != acknowledged && !(BPF_CORE_READ_BITFIELD_PROBED(tcp, nonagle) & TCP_NAGLE_OFF))
		return NAGLE;
	if (BPF_CORE_READ_BITFIELD_PROBED(connection, icsk_ack.pending) & ICSK_ACK_TIMER)
		start->ack_due = READ(connection, icsk_delack_timer.expires) ?: 1;
	return !unsent && has_received(tcp, start->written, last) ? MORE_DATA : NO_DETAIL;
}

/* Fills in the thread's wait, which is for that socket. */
__noinline int begin_socket_wait(thread_ref ref, __u64 file, bool writing)
{
	struct thread *thread = thread_of(ref);
	struct sock *sk = sock_of(file);
	struct tcp_sock *tcp = (void *)sk;
	__u8 state = READ(sk, __sk_common.skc_state);
	struct tcp_start *start;
	struct wait *wait;

	if (!thread)
		return 0;
	wait = &thread->wait;
	start = &wait->tcp;
	wait->object = file;
	wait->kind.cause = WAIT_SOCKET;
	wait->kind.idle = !writing && awaits_requests((__u64)sk);
	wait->kind.detail = wait->kind.idle ? NEXT_REQUEST : writing ? FULL_BUFFER : NO_DETAIL;
	/* Each client has a port of its own, which would fill the table. */
	wait->subject_key = wait->kind.idle ? 0 : peer_key((__u64)sk);
	if (READ(sk, sk_protocol) != IPPROTO_TCP || state == TCP_LISTEN)
		return 0;
	*start = (struct tcp_start){
		.sock = (__u64)sk,
		.jiffies = bpf_jiffies64(),
		.written = READ(tcp, write_seq),
		.retransmits = READ(tcp, total_retrans),
	};
	if (state == TCP_SYN_SENT) {
		wait->kind.detail = start->retransmits ? CONNECT_RETRIED : CONNECT;
	} else {
		enum wait_detail detail = detail_at_start(tcp, start, &thread->last_read, writing);

		if (!wait->kind.idle)
			wait->kind.detail = detail;
	}
	return 0;
}

/* Whether the data came as soon as this side's delayed ACK had left. A timer of 64 jiffies or more is less exact. */
static __always_inline bool follows_delayed_ack(struct tcp_sock *tcp, struct tcp_start *start, __u32 now, __u64 length)
{
	__u32 jiffies = now - start->jiffies;
	/* srtt_us is in eighths of a microsecond. */
	__u64 round_trip = (__u64)READ(tcp, srtt_us) * 125;

	return start->ack_due && jiffies >= 2 && now - start->ack_due <= 2 + jiffies / 63 * 8 + round_trip * jiffies / (length + 1) &&
	       elapsed(READ(tcp, tcp_wstamp_ns), READ(tcp, tcp_clock_cache)) <= 2 * round_trip + ACK_REPLY_NS;
}

/* Settles the detail of a wait for a TCP socket, as the thread is woken. */
__noinline int end_tcp_wait(thread_ref ref, __u64 length)
{
	struct thread *thread = thread_of(ref);
	__u32 now = bpf_jiffies64(), jiffies;
	struct tcp_start *start;
	struct wait_kind *kind;
	struct tcp_sock *tcp;

	if (!thread)
		return 0;
	start = &thread->wait.tcp;
	kind = &thread->wait.kind;
	tcp = (void *)start->sock;
	jiffies = now - start->jiffies;
	if (READ(tcp, total_retrans) != start->retransmits && !kind->idle) {
		kind->detail = kind->detail == CONNECT || kind->detail == CONNECT_RETRIED ? CONNECT_RETRIED :
			       kind->detail == FULL_WINDOW				  ? FULL_WINDOW :
											    RETRANSMIT;
	} else if (kind->detail == NAGLE) {
		/* The held bytes left only after most of the wait, and after more than a round trip. */
		__u32 held = READ(tcp, lsndtime) - start->jiffies;

		if (held < 2 || 2 * held < jiffies || held > jiffies)
			kind->detail = NO_DETAIL;
	} else if (kind->detail == FULL_BUFFER) {
		/* The window can fill after the wait has begun. */
		if (2 * (window_limited(tcp, now) - start->window_limited) > jiffies)
			kind->detail = FULL_WINDOW;
	} else if (!kind->timed_out && follows_delayed_ack(tcp, start, now, length)) {
		kind->detail = PEER_NAGLE;
		kind->idle = false;
		thread->wait.subject_key = peer_key(start->sock);
	} else if (kind->detail == NO_DETAIL && READ(tcp, write_seq) != start->written) {
		/* Another thread wrote meanwhile, so this one only reads on behalf of others. */
		kind->detail = MORE_DATA;
	}
	return 0;
}
