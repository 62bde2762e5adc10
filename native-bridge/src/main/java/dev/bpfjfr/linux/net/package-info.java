/** Network namespaces, and rtnetlink dumps. */
@NullMarked
package dev.bpfjfr.linux.net;

import org.jspecify.annotations.NullMarked;
