/** The feature that runs a user's BPF object. */
@NullMarked
package dev.bpfjfr.agent.objects;

import org.jspecify.annotations.NullMarked;
