// SPDX-License-Identifier: Apache-2.0
/*
 * Usage: planter planted.bpf.o PID
 *
 * Attaches the first program through a link and the second in the old way, through a perf event alone. At the next
 * line of input, detaches both and prints how often each ran by its own count. Unloads them when input ends.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/perf_event.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

static int open_tracepoint(const char *id_file)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT, .size = sizeof(attr) };
	FILE *file = fopen(id_file, "r");

	if (!file || fscanf(file, "%llu", &attr.config) != 1)
		return -1;
	return syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc == 3 ? bpf_object__open(argv[1]) : NULL;

	if (!object)
		return 2;
	int pid = atoi(argv[2]);
	bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &pid, sizeof(pid));
	if (bpf_object__load(object))
		return 1;

	struct bpf_link *link = bpf_program__attach(bpf_object__find_program_by_name(object, "costly"));
	int cheap = bpf_program__fd(bpf_object__find_program_by_name(object, "cheap"));
	int event = open_tracepoint("/sys/kernel/tracing/events/syscalls/sys_exit_lseek/id");

	if (!link || ioctl(event, PERF_EVENT_IOC_SET_BPF, cheap))
		return 1;
	setvbuf(stdout, NULL, _IOLBF, 0);
	printf("attached\n");
	getchar();
	bpf_link__destroy(link);
	close(event);
	for (__u32 key = 0; key < 2; key++) {
		__u64 runs = 0;

		bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, "runs"), &key, &runs);
		printf("%llu\n", runs);
	}
	printf("detached\n");
	while (getchar() != EOF)
		;
	return 0;
}
