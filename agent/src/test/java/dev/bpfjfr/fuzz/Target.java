package dev.bpfjfr.fuzz;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.agent.Features;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.collector.ctypes.BtfShapes;
import dev.bpfjfr.collector.probes.ProbeLayouts;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import dev.bpfjfr.linux.elf.ObjectCheck;
import dev.bpfjfr.linux.elf.TailCalls;
import dev.bpfjfr.linux.probe.TracepointFormat;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.TextReader;
import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.Replies;
import dev.bpfjfr.protocol.wire.StreamControl;
import dev.bpfjfr.protocol.wire.StreamEmitter;
import dev.bpfjfr.protocol.wire.StreamReplies;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** The parsers under fuzzing. Each may refuse its input in the way that its callers expect, and in no other. */
public enum Target {
    BTF {
        @Override
        void run(byte[] input) {
            try {
                Btf btf = Btf.parse(input);
                btf.validate();
                BtfShapes shapes = new BtfShapes(btf);
                for (String name : shapes.structNames()) {
                    shapes.findStruct(name).ifPresent(id -> render(shapes.fields(id), input));
                }
            } catch (BtfFormatException | IllegalArgumentException e) {
                // Refused.
            }
        }
    },

    OBJECT {
        @Override
        void run(byte[] input) {
            try {
                ObjectCheck.check("fuzzed", input);
                TailCalls.targets(input);
            } catch (BpfException e) {
                // Refused.
            }
        }
    },

    FORMAT {
        @Override
        void run(byte[] input) {
            try {
                TracepointFormat format = TracepointFormat.parse(new String(input, UTF_8));
                render(ProbeLayouts.tracepoint("group:name", format).fields(), input);
            } catch (BpfException e) {
                // Refused.
            }
        }
    },

    OPTIONS {
        @Override
        void run(byte[] input) throws IOException {
            String text = new String(input, UTF_8);
            // That option would open whatever file the fuzzer thinks of.
            if (text.replaceAll("[^A-Za-z]", "").toLowerCase(Locale.ROOT).contains("config")) {
                return;
            }
            Path file = Files.write(Files.createTempFile("fuzz", ".conf"), input);
            try {
                parse(text);
                parse("config=" + file);
            } finally {
                Files.delete(file);
            }
        }

        private void parse(String text) {
            try {
                Options options = Options.parse(text);
                options.file(1);
                Features.of(options);
                if (!Options.parse(options.asText()).asText().equals(options.asText())) {
                    throw new IllegalStateException("The options change on their way to the JVM");
                }
            } catch (OptionException e) {
                // Refused.
            }
        }
    },

    /** From the collector to the JVM. */
    RECORDS {
        @Override
        void run(byte[] input) {
            Emitter rendering = standIn(Emitter.class, argument -> {
                if (argument instanceof Layout layout) {
                    render(layout.fields(), input);
                }
            });
            try {
                StreamEmitter.replay(new ByteArrayInputStream(input), rendering);
            } catch (IOException e) {
                // Refused.
            }
        }
    },

    /** From the JVM to the collector. */
    REQUESTS {
        @Override
        void run(byte[] input) {
            try {
                StreamControl.replay(new ByteArrayInputStream(input), standIn(Control.class, argument -> {}));
            } catch (IOException e) {
                // Refused.
            }
        }
    },
    /** From the JVM to the {@code attach} command. */
    REPLIES {
        @Override
        void run(byte[] input) {
            try {
                StreamReplies.replay(new ByteArrayInputStream(input), standIn(Replies.class, argument -> {}));
            } catch (IOException e) {
                // Refused.
            }
        }
    };

    private static Target fuzzed;

    abstract void run(byte[] input) throws IOException;

    /** Jazzer calls this with its {@code --target_args}. */
    public static void fuzzerInitialize(String[] arguments) {
        fuzzed = valueOf(arguments[0].toUpperCase(Locale.ROOT));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        fuzzed.run(input);
    }

    /** Whatever fields a parser accepts must be safe to read from any record. */
    private static void render(List<Field> fields, byte[] record) {
        ByteBuffer bytes = ByteBuffer.wrap(record).order(LITTLE_ENDIAN);
        for (Field field : fields) {
            new TextReader(field.shape(), field.bitOffset()).read(bytes, 0, record.length);
        }
    }

    private static <T> T standIn(Class<T> type, Consumer<Object> eachArgument) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> {
                    Arrays.stream(arguments == null ? new Object[0] : arguments).forEach(eachArgument);
                    return null;
                }));
    }
}
