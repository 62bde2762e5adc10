/** The analysis's English. Other packages return values and templates, and text is made from them last. */
@NullMarked
package dev.bpfjfr.analysis.text;

import org.jspecify.annotations.NullMarked;
