/** Where the time of one event went. */
@NullMarked
package dev.bpfjfr.jmc.explain;

import org.jspecify.annotations.NullMarked;
