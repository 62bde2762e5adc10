// SPDX-License-Identifier: Apache-2.0
/* A native agent that holds the JVM in JVMTI's dead phase, in which daemon threads still run, until its input ends. */
#include <stdio.h>

int Agent_OnLoad(void *vm, char *options, void *reserved)
{
	return 0;
}

void Agent_OnUnload(void *vm)
{
	puts("dead");
	fflush(stdout);
	getchar();
}
