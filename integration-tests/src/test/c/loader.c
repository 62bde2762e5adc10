// SPDX-License-Identifier: Apache-2.0
/*
 * Usage: loader OBJECT COUNT MICROSECONDS [distinct | /proc/PID/task/TID]
 *
 * Loads COUNT variants of bystander.bpf.o, each with a tag of its own, and prints their ids. Each stays for
 * MICROSECONDS; if that is negative, all stay until standard input ends. With "distinct", their BTF differs too.
 * With a thread, each also stays until that thread is asleep in epoll_pwait.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/syscall.h>
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

static void vary(struct bpf_program *program, int variant)
{
	struct bpf_insn *instructions = (struct bpf_insn *)bpf_program__insns(program);

	for (size_t i = 0; i < bpf_program__insn_cnt(program); i++)
		if (instructions[i].imm == 0x5eed0000)
			instructions[i].imm += variant;
}

static void await_epoll(const char *thread)
{
	char path[128];

	snprintf(path, sizeof(path), "%s/syscall", thread);
	for (;; usleep(1000)) {
		FILE *file = fopen(path, "r");
		long number = -1;

		if (!file)
			exit(1);
		int matched = fscanf(file, "%ld", &number);
		fclose(file);
		if (matched == 1 && number == SYS_epoll_pwait)
			return;
	}
}

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	int count = atoi(argv[2]), lifetime = atoi(argv[3]);

	for (int variant = 0; variant < count; variant++) {
		struct bpf_object *object = bpf_object__open(argv[1]);
		struct bpf_program *program = object ? bpf_object__next_program(object, NULL) : NULL;
		struct bpf_prog_info info = {};
		__u32 size = sizeof(info);

		if (!program)
			return 1;
		vary(program, variant);
		if (argc > 4 && !strcmp(argv[4], "distinct"))
			btf__add_array(bpf_object__btf(object), btf__find_by_name(bpf_object__btf(object), "int"),
				       btf__find_by_name(bpf_object__btf(object), "int"), variant + 1);
		if (bpf_object__load(object) || bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			return 1;
		if (lifetime > 0)
			usleep(lifetime);
		if (argc > 4 && argv[4][0] == '/')
			await_epoll(argv[4]);
		if (lifetime >= 0)
			bpf_object__close(object);
		printf("%u\n", info.id);
	}
	printf("done\n");
	fflush(stdout);
	while (lifetime < 0 && getchar() != EOF)
		;
	return 0;
}
