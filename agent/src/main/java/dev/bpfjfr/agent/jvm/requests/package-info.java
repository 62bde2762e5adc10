/** Times HTTP requests from arrival to completion, across the threads that work for them. */
@NullMarked
package dev.bpfjfr.agent.jvm.requests;

import org.jspecify.annotations.NullMarked;
