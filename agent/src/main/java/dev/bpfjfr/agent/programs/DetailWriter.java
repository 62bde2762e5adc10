package dev.bpfjfr.agent.programs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.layout.Json;
import dev.bpfjfr.layout.RecordWriter;
import dev.bpfjfr.linux.bpf.ProgramInfo;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import dev.bpfjfr.linux.perf.SideBand;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the bulky part of a program: its functions, and its BTF unless the recording has the same bytes. */
final class DetailWriter {
    private static final int MAX_REMEMBERED_BTF_BYTES = 8 << 20;

    private final Output functions;
    private final Output btfs;

    /** The id under which each BTF was written, least recently needed first. */
    private final Map<ByteBuffer, Integer> writtenBtf = new LinkedHashMap<>(16, 0.75f, true);

    private long rememberedBytes;

    DetailWriter(Context context) {
        functions = context.output(ProgramLayouts.FUNCTION);
        btfs = context.output(ProgramLayouts.BTF);
    }

    void forgetWritten() {
        writtenBtf.clear();
        rememberedBytes = 0;
    }

    /** Also completes {@code program} from the capture. */
    void write(Program program, Capture capture, long time) {
        ProgramInfo info = capture.info();
        Btf btf = parse(capture.btf());
        String shortName = info.shortName().isEmpty() ? null : info.shortName();
        program.name = name(btf, info.functions().get(0), shortName);
        program.type = info.typeName();
        program.complete = true;
        if (capture.btf() != null) {
            program.btfId = info.btfId();
            program.btfDataId = writeBtf(info.btfId(), capture.btf(), time);
        }
        for (int i = 0; i < info.functions().size(); i++) {
            ProgramInfo.Subprogram function = info.functions().get(i);
            // A kernel that hides addresses hides sizes too, but the side-band tells them, and they give nothing away.
            boolean hasSymbol = program.symbols.size() == info.functions().size();
            Integer size = function.size() == null && hasSymbol
                    ? (Integer) program.symbols.get(i).size()
                    : function.size();
            RecordWriter record = functions
                    .newRecord()
                    .set("programId", program.id)
                    .set("functionName", name(btf, function, i == 0 ? shortName : null))
                    .set("tag", function.tag())
                    .set("address", function.address())
                    .set("size", size)
                    .set("code", base64(function.code()))
                    .set("lines", btf == null ? null : lines(btf, function));
            functions.emit(time, null, record);
        }
    }

    /** For a program that could not be opened. */
    void writeSymbols(Program program, boolean withAddresses, long time) {
        for (SideBand.Symbol symbol : program.symbols) {
            RecordWriter record = functions
                    .newRecord()
                    .set("programId", program.id)
                    .set("functionName", Program.nameOf(symbol))
                    .set("tag", Program.tagOf(symbol))
                    .set("address", withAddresses ? (Long) symbol.address() : null)
                    .set("size", symbol.size());
            functions.emit(time, null, record);
        }
    }

    private int writeBtf(int id, ByteBuffer data, long time) {
        Integer earlier = writtenBtf.get(data);
        if (earlier != null) {
            return earlier;
        }
        btfs.emit(time, null, btfs.newRecord().set("btfId", id).set("data", base64(data)));
        for (Iterator<ByteBuffer> oldest = writtenBtf.keySet().iterator();
                rememberedBytes > MAX_REMEMBERED_BTF_BYTES;
                oldest.remove()) {
            rememberedBytes -= oldest.next().limit();
        }
        writtenBtf.put(data, id);
        rememberedBytes += data.limit();
        return id;
    }

    private static @Nullable Btf parse(@Nullable ByteBuffer raw) {
        try {
            return raw == null ? null : Btf.parse(raw);
        } catch (BtfFormatException e) {
            // A newer kernel's BTF is still recorded, for a newer reader.
            return null;
        }
    }

    private static @Nullable String name(
            @Nullable Btf btf, ProgramInfo.Subprogram function, @Nullable String otherwise) {
        return btf != null && function.btfType() != 0
                ? btf.type(function.btfType()).name()
                : otherwise;
    }

    private static String lines(Btf btf, ProgramInfo.Subprogram function) {
        return Json.text(json -> {
            json.beginArray();
            for (ProgramInfo.Line line : function.lines()) {
                json.beginObject();
                json.name("offset").value(line.codeOffset());
                json.name("file").value(btf.string(line.file()));
                json.name("line").value(line.number());
                json.name("source").value(btf.string(line.source()).strip());
                json.endObject();
            }
            json.endArray();
        });
    }

    private static @Nullable String base64(@Nullable ByteBuffer bytes) {
        return bytes == null
                ? null
                : ISO_8859_1
                        .decode(Base64.getEncoder().encode(bytes.duplicate()))
                        .toString();
    }
}
