/** Verdicts on a recording, for JMC's Automated Analysis and the {@code report} command alike. */
@NullMarked
package dev.bpfjfr.jmc.rules;

import org.jspecify.annotations.NullMarked;
