/** Runs the features and drains their rings, in whichever process has the privileges. */
@NullMarked
package dev.bpfjfr.collector.core;

import org.jspecify.annotations.NullMarked;
