/** What the {@code report} command tells, and its HTML page. */
@NullMarked
package dev.bpfjfr.agent.report;

import org.jspecify.annotations.NullMarked;
