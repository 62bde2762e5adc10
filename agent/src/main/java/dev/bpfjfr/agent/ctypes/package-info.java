/** C types, as BTF describes them: their shapes in a record, and their values in an option. */
@NullMarked
package dev.bpfjfr.agent.ctypes;

import org.jspecify.annotations.NullMarked;
