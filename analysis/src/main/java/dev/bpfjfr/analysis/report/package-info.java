/** The results as people and scripts get them: terms of a sum, JSON, and the HTML page. */
@NullMarked
package dev.bpfjfr.analysis.report;

import org.jspecify.annotations.NullMarked;
