/** The plugin for JDK Mission Control: thin adapters around the analysis. */
@NullMarked
package dev.bpfjfr.jmc;

import org.jspecify.annotations.NullMarked;
