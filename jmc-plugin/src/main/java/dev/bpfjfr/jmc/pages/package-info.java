/** Generates the plugin's pages from the catalogue. The build runs this; it is not in the plugin's jar. */
@NullMarked
package dev.bpfjfr.jmc.pages;

import org.jspecify.annotations.NullMarked;
