// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
#include "test.h"

SEC("tp_btf/sched_swich")
int misspelled(void *context)
{
	return 0;
}
