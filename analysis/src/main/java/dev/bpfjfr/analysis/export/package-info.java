/** Writes a recording's waits in the formats of other tools. */
@NullMarked
package dev.bpfjfr.analysis.export;

import org.jspecify.annotations.NullMarked;
