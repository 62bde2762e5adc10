package dev.bpfjfr.jfr.hotspot.unwind;

import dev.bpfjfr.jfr.hotspot.unwind.VmTypes.Member;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Reads compiled methods and their inlining. JDK 25 has the tables outside the code cache, and JDK 23 and 24 are not supported. */
final class Nmethods {
    /** {@code not_entrant} on JDK 17 and 21. A later state is of code whose methods may be gone. */
    private static final int LAST_LIVE_STATE = 2;

    private static final int MAX_INLINING_DEPTH = 256;

    /** Three numbers of at most five bytes. */
    private static final int SCOPE_BYTES = 15;

    private final VmTypes vm;
    private final Memory memory;
    private final Methods methods;
    private final boolean hasInlineTables;
    private final int pcDescBytes;
    private final Member pcOffset;
    private final Member scopeOffset;
    private final Member state;
    private final Member methodAddress;

    Nmethods(VmTypes vm, Memory memory, Methods methods) {
        this.vm = vm;
        this.memory = memory;
        this.methods = methods;
        hasInlineTables = !vm.has("nmethod._immutable_data");
        pcDescBytes = vm.size("PcDesc");
        pcOffset = vm.member("PcDesc._pc_offset");
        scopeOffset = vm.member("PcDesc._scope_decode_offset");
        state = vm.member("nmethod._state");
        methodAddress = vm.member("nmethod._method", "CompiledMethod._method");
        // A JVM that lacks one of the members must fail now, and not at its first compiled frame.
        describe(
                0,
                ByteBuffer.allocate(vm.size("nmethod")),
                0,
                new JavaMethod("", false, false, 0, 0, 0, Collections.emptyNavigableMap()));
    }

    /** @param bytes a copy of the {@code nmethod} at the address */
    Nmethod read(long address, ByteBuffer bytes) throws Refusal {
        Refusal.unless(state.in(bytes) <= LAST_LIVE_STATE, "dead code");
        return describe(address, bytes, methodAddress.in(bytes), methods.read(methodAddress.in(bytes)));
    }

    private Nmethod describe(long address, ByteBuffer bytes, long methodAt, JavaMethod method) {
        ToLongFunction<String> value = member -> vm.member(member).in(bytes);
        long code = hasInlineTables
                ? value.applyAsLong("CodeBlob._code_begin")
                : address + value.applyAsLong("CodeBlob._code_offset");
        long tables = hasInlineTables ? address : value.applyAsLong("nmethod._immutable_data");
        return new Nmethod(
                methodAt,
                method,
                code,
                code + value.applyAsLong("CodeBlob._frame_complete_offset"),
                address + value.applyAsLong("nmethod._stub_offset"),
                hasInlineTables
                        ? List.of(
                                value.applyAsLong("CompiledMethod._deopt_handler_begin"),
                                value.applyAsLong("CompiledMethod._deopt_mh_handler_begin"))
                        : List.of(
                                address + value.applyAsLong("nmethod._deopt_handler_offset"),
                                address + value.applyAsLong("nmethod._deopt_mh_handler_offset")),
                value.applyAsLong("nmethod._orig_pc_offset"),
                tables + value.applyAsLong("nmethod._scopes_pcs_offset"),
                tables
                        + value.applyAsLong(
                                hasInlineTables ? "nmethod._dependencies_offset" : "nmethod._scopes_data_offset"),
                hasInlineTables
                        ? value.applyAsLong("CompiledMethod._scopes_data_begin")
                        : tables + value.applyAsLong("nmethod._scopes_data_offset"),
                hasInlineTables
                        ? address + value.applyAsLong("nmethod._metadata_offset")
                        : value.applyAsLong("CodeBlob._mutable_data") + value.applyAsLong("CodeBlob._relocation_size"));
    }

    /** The frames at exactly this place, innermost first, or null if the compiler has left no note of it. */
    @Nullable
    List<String> framesAt(Nmethod nmethod, long pc) throws Refusal {
        if (nmethod.method().isNative) {
            return null;
        }
        ByteBuffer table = memory.read(nmethod.pcDescs(), nmethod.pcDescsEnd() - nmethod.pcDescs());
        for (int at = 0; at + pcDescBytes <= table.limit(); at += pcDescBytes) {
            if (pcOffset.in(table, at) == pc - nmethod.code() && scopeOffset.in(table, at) != 0) {
                return frames(nmethod, scopeOffset.in(table, at));
            }
        }
        return null;
    }

    /** Decodes all of a method's places, and returns how many there are. */
    int check(Nmethod nmethod) throws Refusal {
        int places = 0;
        ByteBuffer table = memory.read(nmethod.pcDescs(), nmethod.pcDescsEnd() - nmethod.pcDescs());
        for (int at = 0; at + pcDescBytes <= table.limit(); at += pcDescBytes) {
            if (scopeOffset.in(table, at) != 0) {
                frames(nmethod, scopeOffset.in(table, at));
                places++;
            }
        }
        return places;
    }

    /** A scope begins with its caller's offset, its method's index from 1, and its bytecode index plus 1. */
    private List<String> frames(Nmethod nmethod, long innermost) throws Refusal {
        List<String> frames = new ArrayList<>(1);
        long scope = innermost;
        long address = 0;
        for (int depth = 0; scope != 0; depth++) {
            Refusal.unless(depth < MAX_INLINING_DEPTH, "endless inlining");
            CompressedStream in =
                    new CompressedStream(memory.read(nmethod.scopes() + scope, SCOPE_BYTES), vm.excludesZeroBytes());
            scope = in.nextUnsigned();
            address = memory.readWord(nmethod.metadata() + Long.BYTES * (in.nextUnsigned() - 1L));
            JavaMethod method = address == nmethod.methodAddress() ? nmethod.method() : methods.read(address);
            // The entry of a method, before its first bytecode, has the index -1.
            int index = Math.max(0, in.nextUnsigned() - 1);
            Refusal.unless(index < method.codeBytes || method.isNative, "a bytecode outside its method");
            method.addFrame(index, frames);
        }
        Refusal.unless(address == nmethod.methodAddress(), "the scopes of another method");
        return frames;
    }
}
