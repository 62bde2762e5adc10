/** Reads ELF files: the symbols and USDT notes of libraries, and the sections of BPF objects. */
@NullMarked
package dev.bpfjfr.linux.elf;

import org.jspecify.annotations.NullMarked;
