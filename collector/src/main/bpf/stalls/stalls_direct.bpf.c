// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/*
 * The same programs for Linux 6.2 and newer, whose verifier lets them do without most helper calls and lookups. Those are
 * most of what a context switch costs. It is an object of its own, as some older kernels refuse such code even if it is dead.
 */
#define DIRECT_ACCESS
#include "stalls.bpf.c"
