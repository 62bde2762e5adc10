// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* The bystander with 4,096 more types, for a BTF of several hundred kilobytes. */
#include "bystander.bpf.c"

#define ONE(n) struct type_with_a_long_name_##n { long first, second, third, fourth; } *member_##n;
#define FOUR(n) ONE(n##0) ONE(n##1) ONE(n##2) ONE(n##3)
#define SIXTY_FOUR(n) SIXTEEN(n##0) SIXTEEN(n##1) SIXTEEN(n##2) SIXTEEN(n##3)
#define SIXTEEN(n) FOUR(n##0) FOUR(n##1) FOUR(n##2) FOUR(n##3)
#define GROUP(n) struct { SIXTY_FOUR(n##0) SIXTY_FOUR(n##1) SIXTY_FOUR(n##2) SIXTY_FOUR(n##3) } *group_##n;
#define FOUR_GROUPS(n) GROUP(n##0) GROUP(n##1) GROUP(n##2) GROUP(n##3)

struct {
	FOUR_GROUPS(0) FOUR_GROUPS(1) FOUR_GROUPS(2) FOUR_GROUPS(3)
} *ballast;
