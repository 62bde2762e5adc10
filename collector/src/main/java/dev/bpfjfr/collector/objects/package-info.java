/** The feature that runs a user's BPF object. */
@NullMarked
package dev.bpfjfr.collector.objects;

import org.jspecify.annotations.NullMarked;
