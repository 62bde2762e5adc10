/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
#pragma once

#include <stdbool.h>
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define TASK_COMM_LEN 16

/* What JFR's tools show as N/A. */
#define ABSENT (-0x7fffffffffffffffLL - 1)

char LICENSE[] SEC("license") = "Dual MIT/GPL";
