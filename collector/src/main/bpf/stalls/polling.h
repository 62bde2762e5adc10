/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Which descriptor a thread waits for in poll, select or epoll. */
#pragma once

#include "sockets.h"

#define POLLOUT 0x4
#define MAX_POLLED 2 /* more are a selector's, which waits for work */
#define FD_SET_WORDS 16

struct polled {
	__s32 fd;
	__u16 events, returned_events;
};

/* Makes the descriptor the target of the thread's wait, unless the wait already has one that is no wait for work. */
__noinline int consider_polled(thread_ref ref, __u64 task, __u32 fd, bool writing)
{
	struct thread *thread = thread_of(ref);
	struct files_struct *files = READ((struct task_struct *)task, files);
	struct fdtable *table = READ(files, fdt);
	__u64 file = fd < READ(table, max_fds) ? word_at(READ(table, fd) + fd) : 0;

	if (!thread || !file || !thread->wait.kind.idle)
		return 0;
	if (type_of_file(file) == S_IFSOCK) {
		thread->wait.tcp.sock = 0;
		begin_socket_wait(ref, file, writing);
	} else if (writing && type_of_file(file) == S_IFIFO) {
		thread->wait.object = file;
		thread->wait.subject_key = file_key(file);
		thread->wait.kind.cause = WAIT_PIPE;
		thread->wait.kind.detail = FULL_BUFFER;
		thread->wait.kind.idle = false;
	} else {
		return 0;
	}
	thread->wait.descriptor = fd;
	return 0;
}

/* These two read user memory, so the task must be the current one. */
__noinline int begin_poll(thread_ref ref, __u64 task, __u64 list, __u64 count)
{
	for_at_most(i, count <= MAX_POLLED ? count : 0, MAX_POLLED) {
		struct polled entry;

		if (!bpf_probe_read_user(&entry, sizeof(entry), (struct polled *)list + i))
			consider_polled(ref, task, entry.fd, entry.events & POLLOUT);
	}
	return 0;
}

static __always_inline __u32 lowest_bit(__u64 word)
{
	__u64 below = (word & -word) - 1;

	below -= below >> 1 & 0x5555555555555555;
	below = (below & 0x3333333333333333) + (below >> 2 & 0x3333333333333333);
	return ((below + (below >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

/* Pushes the descriptors of one word of the sets onto found, 16 bits each. The lowest of those tells a write. */
__noinline __u64 add_selected(__u64 found, __u64 index, __u64 reads, __u64 writes, __u64 count)
{
	__u64 readable = 0, writable = 0, all;

	bpf_probe_read_user(&readable, sizeof(readable), (__u64 *)reads + index);
	bpf_probe_read_user(&writable, sizeof(writable), (__u64 *)writes + index);
	all = readable | writable;
	if (count - 64 * index < 64)
		all &= (1ULL << (count - 64 * index)) - 1;
	for (int i = 0; i <= MAX_POLLED && all && !(found >> 16 * MAX_POLLED); i++, all &= all - 1)
		found = found << 16 | 0x8000 | (64 * index + lowest_bit(all)) << 1 | (writable >> lowest_bit(all) & 1);
	return found;
}

__noinline int begin_select(thread_ref ref, __u64 task, __u64 count, __u64 reads, __u64 writes)
{
	__u64 found = 0;

	if (count > 64 * FD_SET_WORDS)
		return 0;
	for_at_most(i, (count + 63) / 64, FD_SET_WORDS)
		found = add_selected(found, i, reads, writes, count);
	if (found >> 16 * MAX_POLLED)
		return 0;
	for (int i = 0; i < MAX_POLLED && found; i++, found >>= 16)
		consider_polled(ref, task, (found & 0x7fff) >> 1, found & 1);
	return 0;
}

/*
 * A selector always waits for work, but the socket that woke it says whose answer another thread was waiting for. It is
 * on the ready list before the thread is woken.
 */
__noinline int end_epoll_wait(thread_ref ref)
{
	struct thread *thread = thread_of(ref);
	struct eventpoll *epoll;
	struct list_head *first;
	struct epitem *item;
	__u64 file;

	if (!thread || !bpf_core_type_exists(struct eventpoll))
		return 0;
	file = thread->wait.epoll_file;
	epoll = READ((struct file *)file, private_data);
	first = READ(epoll, rdllist.next);
	if (!first || first == &epoll->rdllist)
		return 0;
	item = container_of_core(first, struct epitem, rdllink);
	file = (__u64)READ(item, ffd.file);
	if (type_of_file(file) != S_IFSOCK)
		return 0;
	thread->wait.kind.cause = WAIT_SOCKET;
	thread->wait.object = file;
	if (awaits_requests((__u64)sock_of(file)))
		thread->wait.kind.detail = NEXT_REQUEST;
	else
		thread->wait.subject_key = peer_key((__u64)sock_of(file));
	return 0;
}
