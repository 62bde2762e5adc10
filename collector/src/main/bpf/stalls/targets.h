/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Finds and names what a thread waits for. No lock is held, so every read tolerates a stale pointer. */
#pragma once

#include "threads.h"

#define MAX_PATH_DEPTH 32
#define MAX_TREE_DEPTH 32
#define MAX_GROUP_DEPTH 16
#define AF_UNIX 1
#define AF_INET 2
#define AF_INET6 10
#define S_IFMT 0170000
#define S_IFIFO 0010000
#define S_IFCHR 0020000
#define S_IFDIR 0040000
#define S_IFBLK 0060000
#define S_IFREG 0100000
#define S_IFSOCK 0140000
#define OVERLAYFS_MAGIC 0x794c7630
#define INTERNAL_NAMESPACE ((void *)-22)

#define container_of_core(pointer, type, member) \
	((type *)((void *)(pointer) - bpf_core_field_offset(((type *)0)->member)))

static __always_inline __u64 word_at(const void *address)
{
	__u64 word = 0;

	bpf_probe_read_kernel(&word, sizeof(word), address);
	return word;
}

static __always_inline __u64 file_of_descriptor(struct task_struct *task, __u32 fd)
{
	struct fdtable *table = task->files->fdt;

	return fd < table->max_fds ? word_at(table->fd + fd) : 0;
}

#define MAPLE_LEAF 1
#define MAPLE_WITH_GAPS 3
#define maple_type(entry) ((entry) >> 3 & 15)

/* A maple tree node holds its parent, then the last address of each child but one, then the children. */
__noinline __u64 maple_child(__u64 entry, __u64 address)
{
	__u64 *pivots = (__u64 *)(entry & ~255ULL) + 1;
	__u64 count = maple_type(entry) == MAPLE_WITH_GAPS ? 9 : 15, child = count;

	for_at_most(i, count, 15) {
		__u64 last = word_at(pivots + i);

		if (address <= last || (i && !last)) {
			child = i;
			break;
		}
	}
	return word_at(pivots + count + child);
}

static __always_inline struct vm_area_struct *search_maple_tree(struct mm_struct *mm, __u64 address)
{
	__u64 entry = (__u64)BPF_CORE_READ(mm, mm_mt.ma_root);

	for (int depth = 0; depth < 8 && entry; depth++) {
		__u64 child = maple_child(entry, address);

		if (maple_type(entry) == MAPLE_LEAF)
			return (void *)child;
		entry = child;
	}
	return NULL;
}

/* The child in which to go on, or the node itself if it holds the address. */
__noinline __u64 red_black_child(__u64 node, __u64 address)
{
	struct vm_area_struct *vma = NULL;

	/* Before Linux 6.8 the verifier checks a global function even if nothing calls it. */
	if (!bpf_core_field_exists(vma->vm_rb))
		return 0;
	vma = container_of_core(node, struct vm_area_struct, vm_rb);
	if (address < BPF_CORE_READ(vma, vm_start))
		return (__u64)BPF_CORE_READ(vma, vm_rb.rb_left);
	return address < BPF_CORE_READ(vma, vm_end) ? node : (__u64)BPF_CORE_READ(vma, vm_rb.rb_right);
}

static __always_inline struct vm_area_struct *search_red_black_tree(struct mm_struct *mm, __u64 address)
{
	__u64 node = (__u64)BPF_CORE_READ(mm, mm_rb.rb_node), parent = 0;

	for (int depth = 0; depth < MAX_TREE_DEPTH && node != parent; depth++) {
		parent = node;
		node = red_black_child(node, address);
	}
	return container_of_core(node, struct vm_area_struct, vm_rb);
}

__noinline __u64 file_mapped_at(__u64 memory, __u64 address)
{
	struct mm_struct *mm = (void *)memory;
	struct vm_area_struct *vma =
		bpf_core_field_exists(mm->mm_mt) ? search_maple_tree(mm, address) : search_red_black_tree(mm, address);

	/* The tree may have changed under the search. */
	if (BPF_CORE_READ(vma, vm_mm) != mm || address < BPF_CORE_READ(vma, vm_start) || address >= BPF_CORE_READ(vma, vm_end))
		return 0;
	return (__u64)BPF_CORE_READ(vma, vm_file);
}

/* With an index of the table of waits, this is the key of that target's subject. Any other is a thread's. */
#define TARGET_KEY (1U << 31)

static __always_inline struct subject *subject_of(__u32 key)
{
	struct wait_target *target = key & TARGET_KEY ? target_at(key % WAIT_TARGETS) : NULL;
	struct thread *thread;

	if (target)
		return &target->subject;
	thread = thread_by_key(key);
	if (!thread)
		return NULL;
	/* Keeps the compiler from adding the offset before the check, which the verifier refuses. */
	asm volatile("" : "+r"(thread));
	return &thread->pending_stall.subject;
}

/* Tells files apart by name without walking their paths. The kernel's hash of a name covers its parent's address. */
__noinline __u64 file_key(__u64 address)
{
	struct file *file = (void *)address;
	struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);
	__u64 key = mix(0, (__u64)BPF_CORE_READ(file, f_path.mnt));

	return mix(mix(key, BPF_CORE_READ(dentry, d_name.hash_len)), BPF_CORE_READ(dentry, d_parent, d_name.hash_len)) | 1;
}

/* Returns 0 if there was room for all of it. */
__noinline int append_name(__u32 key, __u64 name)
{
	struct subject *subject = subject_of(key);
	__u64 at;
	long length;

	if (!subject)
		return -1;
	at = subject->length;
	asm volatile("" : "+r"(at));
	if (at > TEXT_BYTES - MAX_NAME_BYTES)
		return -1;
	length = bpf_probe_read_kernel_str(&subject->text[at], MAX_NAME_BYTES, (void *)name);
	if (length <= 0)
		return -1;
	subject->length += length;
	return 0;
}

/* Appends the names up to the root of the mount, or to stop. Returns where it ended, or 0. */
__noinline __u64 append_names(__u32 key, __u64 from, __u64 root, __u64 stop)
{
	for (int depth = 0; depth < MAX_PATH_DEPTH; depth++) {
		struct dentry *dentry = (void *)from;

		if (from == root || from == stop)
			return from;
		if (append_name(key, (__u64)BPF_CORE_READ(dentry, d_name.name)))
			break;
		from = (__u64)BPF_CORE_READ(dentry, d_parent);
		if (from == (__u64)dentry)
			break;
	}
	return 0;
}

static __always_inline struct path *visible_path(struct file *file)
{
	struct backing_file *backing = (void *)file;
	struct mount *mount = container_of_core(BPF_CORE_READ(file, f_path.mnt), struct mount, mnt);
	struct super_block *overlay;

	if (!bpf_core_field_exists(backing->user_path) || BPF_CORE_READ(mount, mnt_ns) != INTERNAL_NAMESPACE ||
	    BPF_CORE_READ(file, f_path.dentry, d_parent) == BPF_CORE_READ(file, f_path.dentry))
		return &file->f_path;
	overlay = BPF_CORE_READ(backing, user_path.dentry, d_sb);
	if (BPF_CORE_READ(overlay, s_magic) != OVERLAYFS_MAGIC || BPF_CORE_READ(backing, user_path.mnt, mnt_sb) != overlay)
		return &file->f_path;
	return &backing->user_path;
}

/* Returns the kind of text that it wrote. The path is the one that the task would use. */
__noinline int describe_path(__u32 key, __u64 file, __u64 task)
{
	struct fs_struct *fs = BPF_CORE_READ((struct task_struct *)task, fs);
	struct path *path = visible_path((void *)file);
	struct dentry *dentry = BPF_CORE_READ(path, dentry);
	struct vfsmount *mounted = BPF_CORE_READ(path, mnt);

	if (BPF_CORE_READ(dentry, d_parent) == dentry && BPF_CORE_READ(mounted, mnt_root) != dentry) {
		/* A pipe or the like, which is in no directory and may have no name. */
		const void *name = BPF_CORE_READ(dentry, d_name.name);

		if (!(word_at(name) & 0xff))
			name = BPF_CORE_READ(dentry, d_sb, s_type, name);
		return append_name(key, (__u64)name) ? NO_TEXT : PLAIN_TEXT;
	}
	for (int depth = 0; depth < MAX_PATH_DEPTH / 2; depth++) {
		struct mount *mount = container_of_core(mounted, struct mount, mnt), *parent = BPF_CORE_READ(mount, mnt_parent);
		__u64 stop = mounted == BPF_CORE_READ(fs, root.mnt) ? (__u64)BPF_CORE_READ(fs, root.dentry) : 0;
		__u64 reached = append_names(key, (__u64)dentry, (__u64)BPF_CORE_READ(mounted, mnt_root), stop);

		if (!reached || reached == stop || parent == mount)
			return reached && reached == stop ? WHOLE_PATH : PATH_TAIL;
		dentry = BPF_CORE_READ(mount, mnt_mountpoint);
		mounted = &parent->mnt;
	}
	return PATH_TAIL;
}

static __always_inline void read_endpoints(struct endpoints *ends, struct sock *sk)
{
	struct sock_common *common = &sk->__sk_common;

	ends->family = BPF_CORE_READ(common, skc_family);
	ends->local_port = BPF_CORE_READ(common, skc_num);
	ends->remote_port = __builtin_bswap16(BPF_CORE_READ(common, skc_dport));
	ends->state = BPF_CORE_READ(common, skc_state);
	if (ends->family == AF_INET6 && bpf_core_field_exists(common->skc_v6_daddr)) {
		bpf_core_read(ends->local, 16, &common->skc_v6_rcv_saddr);
		bpf_core_read(ends->remote, 16, &common->skc_v6_daddr);
	} else {
		bpf_core_read(ends->local, 4, &common->skc_rcv_saddr);
		bpf_core_read(ends->remote, 4, &common->skc_daddr);
	}
}

/* Usually only the server's end has a name. */
static __always_inline struct unix_address *unix_name(struct unix_sock *own)
{
	struct unix_sock *peer;

	if (!bpf_core_type_exists(struct unix_sock))
		return NULL;
	peer = (void *)BPF_CORE_READ(own, peer);
	return BPF_CORE_READ(peer, addr) ?: BPF_CORE_READ(own, addr);
}

static __always_inline int describe_socket(struct subject *subject, struct sock *sk)
{
	__u16 family = BPF_CORE_READ(sk, __sk_common.skc_family);
	struct unix_address *address;
	__u64 length;

	if (family == AF_INET || family == AF_INET6) {
		read_endpoints(&subject->endpoints, sk);
		return ENDPOINTS;
	}
	if (family != AF_UNIX || !bpf_core_type_exists(struct unix_sock))
		return NO_TEXT;
	address = unix_name((void *)sk);
	length = BPF_CORE_READ(address, len) - sizeof(family);
	asm volatile("" : "+r"(length));
	if (length > 108 || bpf_probe_read_kernel(subject->text, length, (void *)&address->name + sizeof(family)))
		return NO_TEXT;
	/* An abstract name starts with a NUL, which ss and lsof show as @. */
	subject->text[0] = subject->text[0] ?: '@';
	subject->length = length;
	return PLAIN_TEXT;
}

__noinline int describe_file(__u32 key, __u64 address, __u64 task)
{
	struct subject *subject = subject_of(key);
	struct file *file = (void *)address;
	struct socket *socket;

	if (!subject)
		return 0;
	subject->length = 0;
	socket = BPF_CORE_READ(file, private_data);
	if ((BPF_CORE_READ(file, f_inode, i_mode) & S_IFMT) == S_IFSOCK)
		subject->kind = describe_socket(subject, BPF_CORE_READ(socket, sk));
	else
		subject->kind = describe_path(key, address, task);
	return 0;
}

__noinline int describe_cgroup(__u32 key, __u64 address)
{
	struct kernfs_node *node = (void *)address, *parent;

	if (!node)
		return NO_TEXT;
	for (int depth = 0; depth < MAX_GROUP_DEPTH; depth++, node = parent) {
		parent = bpf_core_field_exists(node->__parent) ? BPF_CORE_READ(node, __parent) : BPF_CORE_READ(node, parent);
		if (!parent)
			return WHOLE_PATH;
		if (append_name(key, (__u64)BPF_CORE_READ(node, name)))
			break;
	}
	return PATH_TAIL;
}
