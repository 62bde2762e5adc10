// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/*
 * Copies a program's details before its loader can close it, which no reader outside the kernel is fast enough for.
 * A copy is a BEGIN record, the arrays of bpf_prog_info in pieces, and an END record. See KernelCopier.java.
 */
#include "../core/kernel.h"

#define PIECE_BYTES 16384
#define MAX_PART_BYTES (4 << 20)
#define MAX_PIECES (MAX_PART_BYTES / PIECE_BYTES)
#define pieces_in(bytes) (((bytes) + PIECE_BYTES - 1) / PIECE_BYTES)
#define MAX_FUNCTIONS 256
#define EVENT_PROG_LOAD 1

/* Those from CODE to TAGS have the names of ProgramParts.Part. */
enum part { CODE, ADDRESSES, SIZES, FUNCTIONS, LINES, LINE_ADDRESSES, TAGS, BTF, BEGIN, END };

/* Of a BTF's bytes. */
struct digest {
	__u64 first, second;
};

struct summary {
	__u64 load_time;
	__u8 tag[BPF_TAG_SIZE];
	__u32 type;
	__u32 btf_id;
	char name[BPF_OBJ_NAME_LEN];
	char process[TASK_COMM_LEN];
	char thread[TASK_COMM_LEN];
	struct digest digest;
	__u64 btf_size;
};

struct begin {
	__u32 program_id;
	enum part part;
	struct summary summary;
};

EXPORT_TYPE(struct, begin);

struct piece {
	__u32 program_id;
	enum part part;
	union {
		char bytes[PIECE_BYTES];
		__u64 words[PIECE_BYTES / 8];
	};
	struct digest digest;
};

/* How many of the remaining bytes go into the next piece. */
static __always_inline __u64 piece_length(__u64 rest)
{
	if (rest > PIECE_BYTES)
		rest = PIECE_BYTES;
	/* Changes nothing, but only this way does Linux 5.10's verifier see the bounds. */
	asm volatile("" : "+r"(rest));
	return ((rest - 1) & (PIECE_BYTES - 1)) + 1;
}

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} pieces SEC(".maps");

/* One buffer for the hook and one for bpfjfr_copy_on_request. The kernel never re-enters a tracing program on a CPU. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, struct piece);
} scratch SEC(".maps");

/* BTF is most of a copy and often repeats, so one that the reader has cached is not sent. The reader deletes entries. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1024);
	__type(key, struct digest);
	__type(value, __u8);
} known_btfs SEC(".maps");

/* Random, so that a loader cannot aim for another BTF's digest. */
const volatile __u64 digest_key;

/* These functions are not static, so that the verifier checks each once and not at every call. They return 0 or -1. */

__noinline int send_piece(__u32 slot, __u32 program_id, __u32 part, __u64 from, __u64 rest)
{
	struct piece *piece = bpf_map_lookup_elem(&scratch, &slot);
	__u64 length = piece_length(rest);

	if (!piece || bpf_probe_read_kernel(piece->bytes, length, (void *)from))
		return -1;
	piece->program_id = program_id;
	piece->part = part;
	/* The side-band record wakes the reader. */
	if (bpf_ringbuf_output(&pieces, piece, __builtin_offsetof(struct piece, bytes) + length, BPF_RB_NO_WAKEUP))
		return -1;
	return 0;
}

__noinline int send(__u32 slot, __u32 program_id, __u32 part, __u64 from, __u64 size)
{
	if (size > MAX_PART_BYTES)
		return -1;
	for_at_most(i, pieces_in(size), MAX_PIECES)
		if (send_piece(slot, program_id, part, from + i * PIECE_BYTES, size - i * PIECE_BYTES))
			return -1;
	return 0;
}

/* Adds a piece to the digest in the scratch space. */
__noinline int digest_piece(__u32 slot, __u64 from, __u64 rest)
{
	struct piece *piece = bpf_map_lookup_elem(&scratch, &slot);
	__u64 length = piece_length(rest), first, second;

	if (!piece)
		return -1;
	piece->words[((length - 1) & (PIECE_BYTES - 1)) / 8] = 0;
	if (bpf_probe_read_kernel(piece->bytes, length, (void *)from))
		return -1;
	first = piece->digest.first;
	second = piece->digest.second;
	for_at_most(i, (length + 7) / 8, PIECE_BYTES / 8) {
		first = (first ^ piece->words[i]) * 0x9e3779b97f4a7c15;
		first ^= first >> 29;
		second = (second + first) * 0xbf58476d1ce4e5b9;
		second ^= second >> 32;
	}
	piece->digest = (struct digest){ first, second };
	return 0;
}

__noinline int digest_all(__u32 slot, __u64 from, __u64 size)
{
	struct piece *piece = bpf_map_lookup_elem(&scratch, &slot);

	if (!piece || size > MAX_PART_BYTES)
		return -1;
	piece->digest = (struct digest){ digest_key, size };
	for_at_most(i, pieces_in(size), MAX_PIECES)
		if (digest_piece(slot, from + i * PIECE_BYTES, size - i * PIECE_BYTES))
			return -1;
	return 0;
}

__noinline int send_function(__u32 slot, __u32 id, __u64 address)
{
	struct bpf_prog *function = (void *)address;

	return send(slot, id, ADDRESSES, (__u64)&function->bpf_func, sizeof(void *)) ||
	       send(slot, id, SIZES, (__u64)&function->jited_len, sizeof(__u32)) ||
	       send(slot, id, TAGS, (__u64)&function->tag, BPF_TAG_SIZE) ||
	       send(slot, id, CODE, (__u64)BPF_CORE_READ(function, bpf_func), BPF_CORE_READ(function, jited_len));
}

__noinline int send_arrays(__u32 slot, __u32 id, __u64 program)
{
	struct bpf_prog_aux *aux = BPF_CORE_READ((struct bpf_prog *)program, aux);
	struct bpf_prog **functions = BPF_CORE_READ(aux, func);
	__u64 line_addresses = (__u64)BPF_CORE_READ(aux, jited_linfo);
	__u64 count = BPF_CORE_READ(aux, func_cnt), lines = BPF_CORE_READ(aux, nr_linfo);
	__u64 typed_count = BPF_CORE_READ(aux, func_info_cnt);

	/* A program without subprograms is its own only function. */
	if (!count && send_function(slot, id, program))
		return -1;
	for_at_most(i, count, MAX_FUNCTIONS) {
		__u64 function = 0;

		bpf_probe_read_kernel(&function, sizeof(function), &functions[i]);
		if (send_function(slot, id, function))
			return -1;
	}
	return send(slot, id, FUNCTIONS, (__u64)BPF_CORE_READ(aux, func_info), typed_count * sizeof(struct bpf_func_info)) ||
	       send(slot, id, LINES, (__u64)BPF_CORE_READ(aux, linfo), lines * sizeof(struct bpf_line_info)) ||
	       send(slot, id, LINE_ADDRESSES, line_addresses, line_addresses ? lines * sizeof(void *) : 0);
}

static __always_inline int copy(__u32 slot, struct bpf_prog *program)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct bpf_prog_aux *aux = BPF_CORE_READ(program, aux);
	struct btf *btf = BPF_CORE_READ(aux, btf);
	struct piece *piece = bpf_map_lookup_elem(&scratch, &slot);
	struct begin record = { BPF_CORE_READ(aux, id), BEGIN };
	__u64 btf_data = (__u64)BPF_CORE_READ(btf, data);
	__u32 id = record.program_id;
	__u8 yes = 1;

	record.summary.load_time = BPF_CORE_READ(aux, load_time);
	record.summary.type = BPF_CORE_READ(program, type);
	record.summary.btf_id = btf ? BPF_CORE_READ(btf, id) : 0;
	BPF_CORE_READ_INTO(&record.summary.tag, program, tag);
	BPF_CORE_READ_INTO(&record.summary.name, aux, name);
	BPF_CORE_READ_STR_INTO(&record.summary.process, task, group_leader, comm);
	BPF_CORE_READ_STR_INTO(&record.summary.thread, task, comm);
	record.summary.btf_size = btf ? BPF_CORE_READ(btf, data_size) : 0;
	if (!id || !piece || digest_all(slot, btf_data, record.summary.btf_size))
		return 0;
	record.summary.digest = piece->digest;
	if (bpf_ringbuf_output(&pieces, &record, sizeof(record), BPF_RB_NO_WAKEUP) || send_arrays(slot, id, (__u64)program))
		return 0;
	if (!bpf_map_lookup_elem(&known_btfs, &record.summary.digest) && send(slot, id, BTF, btf_data, record.summary.btf_size))
		return 0;
	record.part = END;
	if (!bpf_ringbuf_output(&pieces, &record, __builtin_offsetof(struct begin, summary), BPF_RB_NO_WAKEUP) && btf)
		bpf_map_update_elem(&known_btfs, &record.summary.digest, &yes, BPF_ANY);
	return 0;
}

static __always_inline int copy_descriptor(__u32 slot, __u64 fd)
{
	struct task_struct *task = (void *)bpf_get_current_task();
	struct fdtable *table = BPF_CORE_READ(task, files, fdt);
	struct file *file = NULL;

	if (fd >= BPF_CORE_READ(table, max_fds))
		return 0;
	bpf_probe_read_kernel(&file, sizeof(file), BPF_CORE_READ(table, fd) + fd);
	return file ? copy(slot, BPF_CORE_READ(file, private_data)) : 0;
}

/* The kernel calls this for every load, and for nothing else that is frequent. */
SEC("fentry/perf_event_bpf_event")
int bpfjfr_copy_on_load(__u64 *args)
{
	__u64 program = 0;

	bpf_probe_read_kernel(&program, sizeof(program), args);
	return (__u32)args[1] == EVENT_PROG_LOAD ? copy(0, (void *)program) : 0;
}

/* Where fentry is missing. This runs at the end of every system call on the host. */
SEC("tp_btf/sys_exit")
int bpfjfr_copy_on_exit(__u64 *args)
{
#if defined(__TARGET_ARCH_x86)
	struct pt_regs___x86 *registers = (void *)args[0];
	bool is_load = registers->orig_ax == 321 && (int)registers->di == BPF_PROG_LOAD;
#else
	struct pt_regs___arm64 *registers = (void *)args[0];
	bool is_load = registers->syscallno == 280 && (int)registers->orig_x0 == BPF_PROG_LOAD;
#endif

	return is_load ? copy_descriptor(0, args[1]) : 0;
}

/* Attached to nothing. The agent runs it for a program that it holds open, when bpf(2) hides the addresses. */
SEC("raw_tp")
int bpfjfr_copy_on_request(__u64 *args)
{
	return copy_descriptor(1, args[0]);
}
