/** The HTML page of a report. */
@NullMarked
package dev.bpfjfr.analysis.page;

import org.jspecify.annotations.NullMarked;
