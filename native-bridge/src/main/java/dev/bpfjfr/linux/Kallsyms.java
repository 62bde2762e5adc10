package dev.bpfjfr.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The kernel's text symbols, from /proc/kallsyms. */
public final class Kallsyms {
    /** The address is 0 if the kernel hides it from this process. */
    public record Symbol(long address, String name) {}

    private Kallsyms() {}

    /** Whether this process may see kernel addresses now. The kernel decides that each time the file is opened. */
    public static boolean showsAddresses() {
        return read(functions -> functions.limit(1).anyMatch(symbol -> symbol.address() != 0));
    }

    public static List<Symbol> functions() {
        return read(Stream::toList);
    }

    private static <T> T read(Function<Stream<Symbol>, T> reader) {
        try (BufferedReader in = Files.newBufferedReader(Path.of("/proc/kallsyms"), ISO_8859_1)) {
            return reader.apply(in.lines().filter(Kallsyms::isFunction).map(Kallsyms::parse));
        } catch (IOException | UncheckedIOException e) {
            return reader.apply(Stream.empty());
        }
    }

    // A line is "ffffffff81000000 T name", and for a module's symbol a tab and "[module]".
    private static boolean isFunction(String line) {
        return line.length() > 19 && "tTwW".indexOf(line.charAt(17)) >= 0 && !line.startsWith("__pfx_", 19);
    }

    private static Symbol parse(String line) {
        int tab = line.indexOf('\t');
        return new Symbol(Long.parseUnsignedLong(line, 0, 16, 16), line.substring(19, tab < 0 ? line.length() : tab));
    }
}
