/** Feeds a recording to the analysis. It is the only package here that knows JMC's parser. */
@NullMarked
package dev.bpfjfr.analysis.reader;

import org.jspecify.annotations.NullMarked;
