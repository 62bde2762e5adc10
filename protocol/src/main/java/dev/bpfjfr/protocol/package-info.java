/** What the collector and the traced JVM have in common. Nothing in this module knows of Linux or JFR. */
@NullMarked
package dev.bpfjfr.protocol;

import org.jspecify.annotations.NullMarked;
