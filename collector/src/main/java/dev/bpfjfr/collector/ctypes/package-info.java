/** C types, as BTF describes them: the layouts of our own structs, the shapes of users' records, and values for globals. */
@NullMarked
package dev.bpfjfr.collector.ctypes;

import org.jspecify.annotations.NullMarked;
