// SPDX-License-Identifier: Apache-2.0
/* Native methods of Workloads.java, for calls that Java cannot make or cannot count. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/userfaultfd.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <sys/timerfd.h>

#define NATIVE(name) Java_dev_bpfjfr_it_apps_Workloads_##name

static long cpu_nanos(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

__attribute__((noinline)) long countdown(long depth)
{
	/* Volatile, so that the recursion does not become a loop. */
	volatile long below = depth ? countdown(depth - 1) : 0;

	usleep(1000);
	return below + 10;
}

void NATIVE(recurse)(void *env, void *type, int depth)
{
	countdown(depth);
}

/* Nothing else in a JVM makes this call, so a probe on it sees exactly these. */
void NATIVE(flood)(void *env, void *type, int count)
{
	while (count--)
		getpgid(0);
}

void NATIVE(nap)(void *env, void *type, int millis)
{
	usleep(millis * 1000);
}

/* The kernel adds a thread to the process, which goes to sleep after a millisecond without work. */
int NATIVE(openPolledRing)(void *env, void *type)
{
	struct io_uring_params parameters = { .flags = IORING_SETUP_SQPOLL, .sq_thread_idle = 1 };

	return syscall(SYS_io_uring_setup, 8, &parameters);
}

/* Unlike a nap, which counts as a wait for work, this is one kernel.Blocked. */
void NATIVE(stall)(void *env, void *type, int millis)
{
	struct itimerspec once = { .it_value = { millis / 1000, millis % 1000 * 1000000L } };
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	unsigned long long expirations;

	timerfd_settime(timer, 0, &once, NULL);
	read(timer, &expirations, sizeof(expirations));
	close(timer);
}

/* Computes for 5 ms and sleeps for 20 on each CPU in turn. Returns its own CPU time. */
long NATIVE(hop)(void *env, void *type, int hops)
{
	long start = cpu_nanos();
	cpu_set_t allowed, one;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; hops > 0; cpu = (cpu + 1) % CPU_SETSIZE) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		sched_setaffinity(0, sizeof(one), &one);
		for (long until = cpu_nanos() + 5000000; cpu_nanos() < until;)
			;
		usleep(20000);
		hops--;
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
	return cpu_nanos() - start;
}

/* The JDK never calls select. The descriptor is beyond the first word of the set. */
void NATIVE(selectOn)(void *env, void *type, int port, int millis)
{
	struct sockaddr_in peer = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
	struct timeval timeout = { millis / 1000, millis % 1000 * 1000L };
	int low = socket(AF_INET, SOCK_STREAM, 0), high = fcntl(low, F_DUPFD, 700);
	fd_set readable;

	FD_ZERO(&readable);
	FD_SET(high, &readable);
	if (!connect(high, (void *)&peer, sizeof(peer)))
		select(high + 1, &readable, NULL, NULL, &timeout);
	close(low);
	close(high);
}

/* A process with several threads sleeps for an RCU grace period when its table of descriptors grows. */
void NATIVE(growDescriptorTable)(void *env, void *type)
{
	int low = socket(AF_INET, SOCK_STREAM, 0);

	for (int high = 64; high < 1024; high *= 2)
		close(fcntl(low, F_DUPFD, high));
	close(low);
}

void NATIVE(turnOffReadAhead)(void *env, void *type, void *mapping, long bytes)
{
	madvise(mapping, bytes, MADV_RANDOM);
}

struct late_page {
	int faults, millis;
	struct uffdio_copy copy;
};

static void *supply_late(void *argument)
{
	struct late_page *page = argument;
	struct uffd_msg fault;

	if (read(page->faults, &fault, sizeof(fault)) > 0)
		usleep(page->millis * 1000);
	ioctl(page->faults, UFFDIO_COPY, &page->copy);
	return NULL;
}

/* The kernel fixes the deadline before it reads the descriptors, and here their page takes a part of the timeout to come. */
void NATIVE(pollLate)(void *env, void *type, int port, int millis, int lateMillis)
{
	struct sockaddr_in peer = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
	long size = getpagesize();
	char *pages = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct late_page page = { syscall(SYS_userfaultfd, 0), lateMillis, { (long)pages + size, (long)pages, size } };
	struct uffdio_register missing = { { page.copy.dst, size }, UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_api api = { UFFD_API };
	int connection = socket(AF_INET, SOCK_STREAM, 0);
	pthread_t supplier;

	*(struct pollfd *)pages = (struct pollfd){ connection, POLLIN };
	if (connect(connection, (void *)&peer, sizeof(peer)) || ioctl(page.faults, UFFDIO_API, &api) ||
	    ioctl(page.faults, UFFDIO_REGISTER, &missing) || pthread_create(&supplier, NULL, supply_late, &page)) {
		perror("pollLate");
	} else {
		poll((void *)page.copy.dst, 1, millis);
		pthread_join(supplier, NULL);
	}
	close(connection);
	close(page.faults);
	munmap(pages, 2 * size);
}
