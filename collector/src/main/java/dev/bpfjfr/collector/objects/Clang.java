package dev.bpfjfr.collector.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.KernelVersion;
import dev.bpfjfr.linux.PrivateDirectory;
import dev.bpfjfr.linux.libbpf.ObjectFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Compiles a user's C for BPF, with the clang on the {@code PATH}. */
final class Clang {
    private static final long TIMEOUT_SECONDS = 120;
    private static final int MAX_DIAGNOSTIC_LINES = 12;

    private final ObjectSettings options;

    Clang(ObjectSettings options) {
        this.options = options;
    }

    byte[] compile(Path source) throws BpfException {
        ObjectFile.requireReadable(source);
        return run(source, "", source.toAbsolutePath().toString());
    }

    /** Compiles {@code code}, which stands in for {@code about} in messages. */
    byte[] compile(Path about, String code) throws BpfException {
        return run(about, code, "-");
    }

    private byte[] run(Path about, String input, String file) throws BpfException {
        try (PrivateDirectory headers = PrivateDirectory.create("bpfjfr.h")) {
            headers.unpack("/bpf/bpfjfr.h");
            return run(about, input, file, headers.path());
        }
    }

    private byte[] run(Path about, String input, String file, Path headers) throws BpfException {
        List<String> command =
                new ArrayList<>(List.of("clang", "-target", "bpfel", "-O2", "-g", "-fno-color-diagnostics"));
        command.add("-D__TARGET_ARCH_" + (Architecture.current() == Architecture.X86_64 ? "x86" : "arm64"));
        command.addAll(List.of("-D__NR_CPUS__=" + Cpus.possible(), "-DLINUX_VERSION_CODE=" + KernelVersion.current()));
        command.addAll(
                List.of("-idirafter", "/usr/include/" + Architecture.current().machine() + "-linux-gnu"));
        command.addAll(List.of("-idirafter", headers.toString()));
        command.addAll(options.cflags());
        command.addAll(List.of("-x", "c", "-c", file, "-o", "-"));
        String action = "compile " + about;
        Process clang;
        try {
            clang = new ProcessBuilder(command)
                    .directory(options.cflagsDirectory().toAbsolutePath().toFile())
                    .start();
        } catch (IOException e) {
            throw new BpfException(
                    action,
                    "clang did not start (" + e.getMessage() + ")",
                    "Install clang, or compile the file elsewhere and give the .o.");
        }
        FutureTask<byte[]> object = read(clang.getInputStream());
        FutureTask<byte[]> diagnostics = read(clang.getErrorStream());
        try {
            try (OutputStream code = clang.getOutputStream()) {
                code.write(input.getBytes(UTF_8));
            }
            if (!clang.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                throw new BpfException(
                        action,
                        "clang took more than " + TIMEOUT_SECONDS + " s",
                        "Compile it beforehand and give the .o.");
            } else if (clang.exitValue() != 0) {
                throw new BpfException(
                        action,
                        "clang failed",
                        "Correct the source, or add cflags=. clang says:" + firstErrors(diagnostics.get()));
            }
            return object.get();
        } catch (IOException | InterruptedException | ExecutionException e) {
            throw new BpfException(action, "clang broke off (" + e.getMessage() + ")", "Check cflags=.");
        } finally {
            clang.destroyForcibly();
        }
    }

    private static FutureTask<byte[]> read(InputStream stream) {
        FutureTask<byte[]> content = new FutureTask<>(stream::readAllBytes);
        new Thread(content, "bpfjfr-clang").start();
        return content;
    }

    private static String firstErrors(byte[] diagnostics) {
        String text = new String(diagnostics, UTF_8);
        return text.lines()
                .dropWhile(line -> text.contains("error") && !line.contains("error"))
                .limit(MAX_DIAGNOSTIC_LINES)
                .map(line -> "\n    " + line)
                .collect(Collectors.joining());
    }
}
