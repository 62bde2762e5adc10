/** The only classes that the application's class loader can see. */
@NullMarked
package dev.bpfjfr.boot;

import org.jspecify.annotations.NullMarked;
