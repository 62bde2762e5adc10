/** Verdicts on a recording, for the {@code report} command and JMC's Automated Analysis alike. */
@NullMarked
package dev.bpfjfr.analysis.rules;

import org.jspecify.annotations.NullMarked;
