/** The privileged half: runs the features and drains their rings. It knows nothing of JFR. */
@NullMarked
package dev.bpfjfr.agent.collector;

import org.jspecify.annotations.NullMarked;
