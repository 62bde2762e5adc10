package dev.bpfjfr.jfr.hotspot.unwind;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One address in the code cache.
 *
 * @param exactFrames in a compiled method, the frames at a call of Java code, at a safepoint and at a few other places
 */
record Site(long pc, Blob blob, @Nullable List<String> exactFrames) {}
