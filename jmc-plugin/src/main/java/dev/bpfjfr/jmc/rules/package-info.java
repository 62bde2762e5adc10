/** The analysis's rules, for JMC's Automated Analysis. */
@NullMarked
package dev.bpfjfr.jmc.rules;

import org.jspecify.annotations.NullMarked;
