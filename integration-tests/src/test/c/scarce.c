// SPDX-License-Identifier: Apache-2.0
/* For LD_PRELOAD. While the working directory has a file no-epoll or no-memfd, syscall(2) has no descriptor for that. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static long (*real_syscall)(long, ...);

long syscall(long number, long a, long b, long c, long d, long e, long f)
{
	struct stat unused;

	if ((number == SYS_epoll_create1 && !stat("no-epoll", &unused)) ||
	    (number == SYS_memfd_create && !stat("no-memfd", &unused))) {
		errno = EMFILE;
		return -1;
	}
	if (!real_syscall)
		real_syscall = dlsym(RTLD_NEXT, "syscall");
	return real_syscall(number, a, b, c, d, e, f);
}
