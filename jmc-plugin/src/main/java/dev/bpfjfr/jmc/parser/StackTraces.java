package dev.bpfjfr.jmc.parser;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.bpfjfr.analysis.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.util.MCFrame;
import org.openjdk.jmc.common.util.MCMethod;
import org.openjdk.jmc.common.util.MCStackTrace;
import org.openjdk.jmc.common.util.MethodToolkit;

/** Makes JMC's stack traces from the agent's text, each only once. Any thread may use it. */
final class StackTraces {
    record Joined(
            @Nullable String kernel,
            @Nullable String java,
            @Nullable IMCStackTrace trace) {}

    private record Texts(
            @Nullable String kernel,
            @Nullable String subject,
            @Nullable String java) {
        /** Each event brings new strings. The CPU's checksum is many times faster than their own hash on JDK 17. */
        @Override
        public int hashCode() {
            CRC32C checksum = new CRC32C();
            checksum.update(String.valueOf(kernel).getBytes(ISO_8859_1));
            checksum.update(String.valueOf(java).getBytes(ISO_8859_1));
            return (int) checksum.getValue() + Objects.hashCode(subject);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Texts texts
                    && Objects.equals(kernel, texts.kernel)
                    && Objects.equals(subject, texts.subject)
                    && Objects.equals(java, texts.java);
        }
    }

    private static final Pattern JAVA_FRAME = Pattern.compile("(.*)\\.([^.]*?)(?::(\\d{1,9}))?");

    private final Map<Texts, Joined> joined = new ConcurrentHashMap<>();
    private final Map<String, IMCFrame> kernelFrames = new ConcurrentHashMap<>();
    private final Map<String, IMCFrame> javaFrames = new ConcurrentHashMap<>();

    /** @param subject what was waited for, which becomes a frame between the Java frames and those of the kernel */
    Joined join(@Nullable String kernel, @Nullable String subject, @Nullable String java) {
        return joined.computeIfAbsent(new Texts(kernel, subject, java), this::build);
    }

    private Joined build(Texts texts) {
        List<IMCFrame> frames = new ArrayList<>();
        if (texts.kernel != null) {
            texts.kernel
                    .lines()
                    .forEach(line -> frames.add(kernelFrames.computeIfAbsent(line, StackTraces::kernelFrame)));
        }
        if (texts.subject != null) {
            frames.add(frame("waitedFor", Formats.name(texts.subject), null, IMCFrame.Type.UNKNOWN));
        }
        if (texts.java != null) {
            texts.java.lines().forEach(line -> frames.add(javaFrames.computeIfAbsent(line, StackTraces::javaFrame)));
        }
        IMCStackTrace trace = frames.isEmpty() ? null : new MCStackTrace(frames, IMCStackTrace.TruncationState.UNKNOWN);
        return new Joined(texts.kernel, texts.java, trace);
    }

    private static IMCFrame kernelFrame(String function) {
        return frame("kernel", function, null, IMCFrame.Type.KERNEL);
    }

    private static IMCFrame javaFrame(String line) {
        Matcher parts = JAVA_FRAME.matcher(line);
        if (!parts.matches()) {
            return frame("", line, null, IMCFrame.Type.UNKNOWN);
        }
        Integer number = parts.group(3) == null ? null : Integer.valueOf(parts.group(3));
        return frame(parts.group(1), parts.group(2), number, IMCFrame.Type.UNKNOWN);
    }

    private static IMCFrame frame(String type, String method, @Nullable Integer line, IMCFrame.Type kind) {
        // The text has no signature, and JMC cannot print a method without one.
        return new MCFrame(
                new MCMethod(MethodToolkit.typeFromBinaryJLS(type), method, "()V", 0, false), null, line, kind);
    }
}
