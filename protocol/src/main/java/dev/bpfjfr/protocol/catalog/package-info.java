/** The one definition of each event type, field and cause, for the code that records them and the code that reads them. */
@NullMarked
package dev.bpfjfr.protocol.catalog;

import org.jspecify.annotations.NullMarked;
