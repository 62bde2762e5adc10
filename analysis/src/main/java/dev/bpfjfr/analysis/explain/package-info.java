/** Where the time of one event went. */
@NullMarked
package dev.bpfjfr.analysis.explain;

import org.jspecify.annotations.NullMarked;
