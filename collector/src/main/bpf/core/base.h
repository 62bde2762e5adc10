/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
#pragma once

#include <stdbool.h>
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define TASK_COMM_LEN 16

/* What JFR's tools show as N/A. */
#define ABSENT (-0x7fffffffffffffffLL - 1)

/*
 * Loops count times, and at most limit. Hiding the index stops the compiler from folding the two bounds into one, or
 * counting down, after which a verifier no longer sees that the loop ends.
 */
#define for_at_most(i, count, limit) \
	for (__u64 i = 0; i < (limit) && ({ asm volatile("" : "+r"(i)); i < (count); }); i++)

/*
 * The Java side takes offsets and enum values from the object's BTF, and clang describes only the types that a global
 * or a function mentions. The pointer is constant, so it needs no map of its own.
 */
#define EXPORT_TYPE(keyword, name) const keyword name *const name##_type = 0

char LICENSE[] SEC("license") = "Dual MIT/GPL";
