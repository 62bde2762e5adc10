/** What a recording tells of BPF programs and their cost. */
@NullMarked
package dev.bpfjfr.analysis.programs;

import org.jspecify.annotations.NullMarked;
