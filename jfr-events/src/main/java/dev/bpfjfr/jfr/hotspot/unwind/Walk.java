package dev.bpfjfr.jfr.hotspot.unwind;

import dev.bpfjfr.protocol.stacks.StackCopy;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One walk from a frame to the root of its stack. Every step leads to a higher address or to the next chunk, so it ends. */
final class Walk {
    private static final int MAX_FRAMES = 512;
    private static final String CONTINUATION_ROOT = "jdk.internal.vm.Continuation.enterSpecial";

    /** A frame can begin in a copy, and end beyond it. */
    private static final int LARGEST_FRAME_BYTES = 1 << 16;

    final List<String> frames = new ArrayList<>();

    /** How many physical frames have been found valid. */
    int depth;

    boolean reachedRoot;
    boolean isInContinuation;

    private final Jvm jvm;
    private final StackCopy copy;
    private final Set<Blob> unchecked;
    private StackBytes stack;

    /** No frame that is still to come reaches below this. */
    private long floor;

    /** C1 leaves no note at its calls of stubs that cannot stop at a safepoint, such as the one that unlocks a monitor. */
    private boolean hasPassedStub;

    /** How many chunks have been entered. */
    private int chunks;

    /** @param unchecked collects the code that has not been seen since the copy was made */
    Walk(Jvm jvm, StackCopy copy, Set<Blob> unchecked) {
        this.jvm = jvm;
        this.copy = copy;
        this.unchecked = unchecked;
        stack = bytesOf(copy);
        floor = stack.start();
    }

    static StackBytes bytesOf(StackCopy copy) {
        return new StackBytes(copy.address(), copy.bytes(), copy.isTruncated());
    }

    Site siteAt(long pc) throws Refusal {
        Site site = jvm.code().siteAt(pc);
        if (site.blob().seenAt < copy.time()) {
            unchecked.add(site.blob());
        }
        return site;
    }

    /** From a frame that is in a call. */
    Walk from(Frame first) throws Refusal {
        Frame frame = first;
        while (frame != null && frames.size() < MAX_FRAMES) {
            if (jvm.interpreter().contains(frame.pc())) {
                frame = interpreted(frame.fp(), null);
            } else if (frame.pc() == jvm.callStubReturn()) {
                frame = entry(frame);
            } else {
                frame = inBlob(frame, siteAt(frame.pc()));
            }
        }
        return this;
    }

    /** From an interpreted frame that is running, so that only a register may tell its bytecode. */
    Walk fromInterpreted(long fp, long bcp) throws Refusal {
        Frame caller = interpreted(fp, bcp);
        return caller == null ? this : from(caller);
    }

    /** From a compiled method that is running or in a leaf call. A note of its inlining there would be of the instruction before. */
    Walk fromCompiled(Nmethod nmethod, Frame caller) throws Refusal {
        Refusal.unless(!nmethod.method().name.equals(CONTINUATION_ROOT), "between a carrier and its continuation");
        // The intrinsics that link method handles are not marked as hidden, since no other walk can meet them.
        if (!nmethod.method().isNative || !nmethod.method().name.startsWith("java.lang.invoke.MethodHandle.")) {
            addFrames(null, nmethod);
        }
        return from(caller);
    }

    private void addFrames(@Nullable List<String> exactFrames, Nmethod nmethod) {
        if (exactFrames != null) {
            frames.addAll(exactFrames);
        } else {
            nmethod.method().addFrame(JavaMethod.UNKNOWN_INDEX, frames);
        }
        depth++;
    }

    private boolean isCutOff(long address) {
        return stack.isTruncated() && address >= stack.end() && address - stack.end() < LARGEST_FRAME_BYTES;
    }

    private void climbTo(long frameEnd) throws Refusal {
        Refusal.unless(frameEnd > floor, "a caller below its callee");
        floor = frameEnd;
    }

    private @Nullable Frame interpreted(long fp, @Nullable Long runningBcp) throws Refusal {
        if (isCutOff(fp + Long.BYTES)) {
            return null;
        }
        Interpreter interpreter = jvm.interpreter();
        climbTo(fp + Frame.LINK_BYTES);
        JavaMethod method = interpreter.methodOf(stack, fp);
        long bcp = runningBcp != null ? runningBcp : interpreter.savedBcp(stack, fp);
        method.addFrame(method.holds(bcp) ? (int) (bcp - method.code) : JavaMethod.UNKNOWN_INDEX, frames);
        depth++;
        if (chunks == 0) {
            return callerOfInterpreted(fp);
        } else if (interpreter.localsInChunk(stack, fp) + Long.BYTES >= chunkEnd()) {
            return nextChunk();
        }
        return inChunk(fp + Frame.LINK_BYTES, fp + stack.slot(fp, Interpreter.SENDER_SP_SLOT) * Long.BYTES);
    }

    Frame callerOfInterpreted(long fp) throws Refusal {
        return new Frame(
                jvm.machine().strip(stack.slot(fp, 1)), stack.slot(fp, Interpreter.SENDER_SP_SLOT), stack.word(fp));
    }

    /** The JVM has called Java code here. It has saved the anchor of the Java frames that called it, if any did. */
    private @Nullable Frame entry(Frame frame) throws Refusal {
        if (isCutOff(frame.fp())) {
            return null;
        }
        Refusal.unless(chunks == 0, "an entry frame in a chunk");
        climbTo(frame.fp());
        long wrapper = stack.slot(frame.fp(), jvm.machine().callWrapperSlot());
        Refusal.unless(wrapper > frame.fp(), "no call wrapper");
        Jvm.AnchorLayout anchor = jvm.wrapperAnchor();
        if (isCutOff(wrapper + anchor.fp())) {
            return null;
        }
        long sp = stack.word(wrapper + anchor.sp());
        reachedRoot = sp == 0;
        if (reachedRoot || isCutOff(sp)) {
            floor = wrapper;
            return null;
        }
        return frameOf(new StackCopy.Anchor(sp, stack.word(wrapper + anchor.pc()), stack.word(wrapper + anchor.fp())));
    }

    /** The highest address that the walk has needed. */
    long reach() {
        return floor;
    }

    Frame frameOf(StackCopy.Anchor anchor) throws Refusal {
        long pc = anchor.pc() != 0 ? anchor.pc() : stack.slot(anchor.sp(), -1);
        return new Frame(jvm.machine().strip(pc), anchor.sp(), anchor.fp());
    }

    private @Nullable Frame inBlob(Frame frame, Site returnSite) throws Refusal {
        Blob blob = returnSite.blob();
        Nmethod nmethod = blob.nmethod;
        if (nmethod == null && blob.frameBytes == 0) {
            return inStubs(blob);
        } else if (nmethod != null && nmethod.method().name.equals(CONTINUATION_ROOT)) {
            isInContinuation = true;
            reachedRoot = true;
            return null;
        }
        long end = frame.sp() + blob.frameBytes;
        if (isCutOff(end - Long.BYTES)) {
            return null;
        }
        climbTo(end);
        if (nmethod != null) {
            Site site = nmethod.deoptHandlers().contains(frame.pc())
                    ? siteAt(jvm.machine().strip(stack.word(frame.sp() + nmethod.originalPcOffset())))
                    : returnSite;
            Refusal.unless(site.blob().block == blob.block, "a deoptimised frame of another method");
            Refusal.unless(
                    site.exactFrames() != null || nmethod.method().isNative || (depth == 0 && hasPassedStub),
                    "a return address that follows no call");
            addFrames(site.exactFrames(), nmethod);
        }
        hasPassedStub |= nmethod == null;
        if (chunks == 0) {
            return jvm.machine().callerBelow(end, stack);
        }
        return end >= chunkEnd() - Frame.LINK_BYTES ? nextChunk() : inChunk(end, end);
    }

    /** Stubs without a frame are returned to only at the two ends of the frames that are on the thread's stack. */
    private @Nullable Frame inStubs(Blob blob) throws Refusal {
        String name = blob.name.toLowerCase(Locale.ROOT);
        if (depth > 0 && name.contains("upcall")) {
            return null;
        }
        Refusal.unless(depth > 0 && chunks == 0 && name.contains("continuation"), "a return into a stub");
        isInContinuation = true;
        return nextChunk();
    }

    /** Chunks have no addresses, as all their links are relative. So each is put at 0. */
    private @Nullable Frame nextChunk() throws Refusal {
        if (chunks == copy.chunks().size() || (chunks > 0 && stack.isTruncated())) {
            return null;
        }
        StackCopy.Chunk chunk = copy.chunks().get(chunks++);
        stack = new StackBytes(0, chunk.bytes(), chunk.bytes().limit() < chunk.end());
        floor = 0;
        return inChunk(Frame.LINK_BYTES, Frame.LINK_BYTES);
    }

    private long chunkEnd() {
        return copy.chunks().get(chunks - 1).end();
    }

    private Frame inChunk(long calleeEnd, long sp) throws Refusal {
        long link = calleeEnd - Frame.LINK_BYTES;
        return new Frame(jvm.machine().strip(stack.slot(link, 1)), sp, link + stack.word(link) * Long.BYTES);
    }
}
