package dev.bpfjfr.jfr.hotspot.unwind;

import java.util.List;

/**
 * A compiled method, or the wrapper of a native one. All but the offsets are addresses.
 *
 * @param frameComplete where its prologue ends
 * @param stubs where the code begins that does not run in its frame
 * @param originalPcOffset where in the frame a return address is kept, when a deoptimisation handler has taken its place
 * @param pcDescs the table of the places at which its inlining is exact, up to {@code pcDescsEnd}
 * @param metadata the table of the methods that {@code scopes} refer to
 */
record Nmethod(
        long methodAddress,
        JavaMethod method,
        long code,
        long frameComplete,
        long stubs,
        List<Long> deoptHandlers,
        long originalPcOffset,
        long pcDescs,
        long pcDescsEnd,
        long scopes,
        long metadata) {}
