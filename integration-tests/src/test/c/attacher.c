// SPDX-License-Identifier: Apache-2.0
/*
 * Usage: attacher PIN ATTACH_TYPE TARGET [LINK_PIN]
 *
 * Attaches a pinned program to TARGET, which is an interface or a path. With LINK_PIN it makes a link, pins that, closes
 * the program, and holds the link until standard input ends.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <net/if.h>
#include <bpf/bpf.h>

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	int program = bpf_obj_get(argv[1]), type = atoi(argv[2]);
	int target = argv[3][0] == '/' ? open(argv[3], O_RDONLY) : (int)if_nametoindex(argv[3]);

	if (argc > 4 ? bpf_obj_pin(bpf_link_create(program, target, type, NULL), argv[4])
		     : bpf_prog_attach(program, target, type, 0)) {
		perror("attacher");
		return 1;
	}
	if (argc > 4) {
		close(program);
		printf("linked\n");
		fflush(stdout);
		while (getchar() != EOF)
			;
	}
	return 0;
}
