package dev.bpfjfr.collector.programs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.Kallsyms;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import dev.bpfjfr.linux.perf.SideBand;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writes the bulky part of a program: its functions, and its BTF unless the recording has the same bytes. */
final class DetailWriter {
    private static final int MAX_REMEMBERED_BTF_BYTES = 8 << 20;

    /** Kernel copies and side-band records ignore kptr_restrict, so it is checked here. A check is slow, and is cached. */
    private static final long ASK_AGAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private record Written(
            int id, ByteBuffer data, @Nullable Btf types) {}

    private final Output functions;
    private final Output btfs;

    /** Least recently needed first. */
    private final Map<ByteBuffer, Written> writtenBtf = new LinkedHashMap<>(16, 0.75f, true);

    private @Nullable Written last;
    private @Nullable ByteBuffer lastOmitted;
    private @Nullable Btf lastOmittedTypes;
    private long rememberedBytes;
    private boolean showAddresses = Kallsyms.showsAddresses();
    private long askedAt = System.nanoTime();

    DetailWriter(FeatureContext context) {
        functions = context.output(ProgramEvents.FUNCTION);
        btfs = context.output(ProgramEvents.BTF);
    }

    void forgetWritten() {
        writtenBtf.clear();
        last = null;
        rememberedBytes = 0;
    }

    /** Fills in {@code program} from a capture, writes its BTF if need be, and returns its functions. */
    List<FunctionCode> absorb(Program program, ProgramDetails capture, List<SideBand.Symbol> symbols, long time) {
        ByteBuffer data = capture.btf();
        // The kernel's short name is enough to tell a built-in program.
        program.name = capture.info().shortName();
        Written btf = data == null || program.omitsDetails()
                ? null
                : writeBtf(capture.info().btfId(), data, time);
        Btf types = btf != null ? btf.types : data != null ? parseOmitted(data) : null;
        List<FunctionCode> code = FunctionCode.of(capture, types, symbols);
        program.name = code.get(0).name();
        program.type = capture.info().typeName();
        program.btfId = data == null ? null : (Integer) capture.info().btfId();
        program.btfDataId = btf == null ? null : (Integer) btf.id;
        return code;
    }

    void writeFunctions(Program program, List<FunctionCode> code, long time) {
        if (program.omitsDetails()) {
            return;
        }
        if (System.nanoTime() - askedAt > ASK_AGAIN_NANOS) {
            showAddresses = Kallsyms.showsAddresses();
            askedAt = System.nanoTime();
        }
        for (FunctionCode function : code) {
            RecordWriter record = functions
                    .newRecord()
                    .set(ProgramEvents.PROGRAM_ID, program.id)
                    .set(ProgramEvents.FUNCTION_INDEX, function.index())
                    .set(ProgramEvents.FUNCTION_NAME, function.name())
                    .set(ProgramEvents.TAG, function.tag())
                    .set(ProgramEvents.CODE_SIZE, function.size())
                    .set(ProgramEvents.LINES, function.lines() == null ? null : json(function.lines()));
            if (showAddresses) {
                record.set(ProgramEvents.CODE_ADDRESS, function.address())
                        .set(ProgramEvents.CODE, base64(function.instructions()))
                        .set(ProgramEvents.ARCHITECTURE, Architecture.current().machine());
            }
            functions.emit(time, null, record);
        }
        program.functionsInChunk = true;
    }

    private Written writeBtf(int id, ByteBuffer data, long time) {
        // Comparing with the last is many times faster than hashing.
        Written written = last != null && data.equals(last.data) ? last : writtenBtf.get(data);
        if (written != null) {
            last = written;
            return written;
        }
        btfs.emit(time, null, btfs.newRecord().set(ProgramEvents.BTF_ID, id).set(ProgramEvents.BTF_DATA, base64(data)));
        for (Iterator<ByteBuffer> oldest = writtenBtf.keySet().iterator();
                rememberedBytes > MAX_REMEMBERED_BTF_BYTES;
                oldest.remove()) {
            rememberedBytes -= oldest.next().limit();
        }
        written = new Written(id, data, parse(data));
        last = written;
        writtenBtf.put(data, written);
        rememberedBytes += data.limit();
        return written;
    }

    /** BTF that is not written still has the full names. An object's programs share it, and come in a row. */
    private @Nullable Btf parseOmitted(ByteBuffer data) {
        if (!data.equals(lastOmitted)) {
            lastOmittedTypes = parse(data);
            lastOmitted = data;
        }
        return lastOmittedTypes;
    }

    private static @Nullable Btf parse(ByteBuffer raw) {
        try {
            return Btf.parse(raw);
        } catch (BtfFormatException e) {
            // A newer kernel's BTF is still recorded, for a newer reader.
            return null;
        }
    }

    private static String json(List<FunctionCode.Line> lines) {
        return Json.objects(lines, (json, line) -> {
            json.name("offset").value(line.offset());
            json.name("file").value(line.file());
            json.name("line").value(line.number());
            json.name("source").value(line.source());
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
