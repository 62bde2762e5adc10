package dev.bpfjfr.analysis.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Java stacks as stalls record them: one frame a line, innermost first. */
public final class JavaStacks {
    private static final Pattern JDK_FRAME = Pattern.compile("(java|javax|jdk|sun|com\\.sun)\\.");
    private static final Pattern FETCHES_WORK = Pattern.compile(
            "(ThreadPoolExecutor\\.getTask|ForkJoinPool\\.awaitWork|\\.idleJobPoll|ReservedThread\\.waitForTask|(ServerSocketChannel|NioSocket)Impl\\.accept)\\b");
    private static final String REFLECTION = "java.lang.reflect.Method.invoke";

    private JavaStacks() {}

    public static boolean isInJdk(String frame) {
        return JDK_FRAME.matcher(frame).lookingAt();
    }

    /** Whether it is that of an acceptor, or of an idle thread in a pool of the JDK, Tomcat or Jetty. */
    public static boolean fetchesWork(@Nullable String stack) {
        return stack != null && FETCHES_WORK.matcher(stack).find();
    }

    /** The innermost frame outside the JDK, or failing that the innermost. It is often a library's. */
    public static @Nullable String innermostOutsideJdk(@Nullable String stack) {
        String frames = Objects.requireNonNullElse(stack, "");
        return frames.lines()
                .filter(frame -> !isInJdk(frame))
                .findFirst()
                .or(() -> frames.lines().findFirst())
                .orElse(null);
    }

    /**
     * The innermost frame of the application, as opposed to its libraries; null if none is known. The application's
     * packages are taken from the first of these that the stack has: the main class, the outermost method that a
     * framework called by reflection, the code that made the event.
     */
    public static @Nullable String applicationFrame(
            @Nullable String stack, @Nullable String mainClass, @Nullable String eventStack) {
        List<String> frames = Objects.requireNonNullElse(stack, "").lines().toList();
        return Stream.of(
                        mainClass == null ? null : mainClass + ".main",
                        calledByReflection(frames),
                        innermostOutsideJdk(eventStack))
                .filter(Objects::nonNull)
                .map(JavaStacks::rootPackage)
                .flatMap(root -> frames.stream()
                        .filter(frame -> !isInJdk(frame) && rootPackage(frame).equals(root)))
                .findFirst()
                .orElse(null);
    }

    private static @Nullable String calledByReflection(List<String> frames) {
        boolean insideReflection = false;
        for (int i = frames.size() - 1; i >= 0; i--) {
            if (insideReflection && !isInJdk(frames.get(i))) {
                return frames.get(i);
            }
            insideReflection |= frames.get(i).startsWith(REFLECTION);
        }
        return null;
    }

    /** The first two names of the frame's package, as {@code com.acme}. */
    private static List<String> rootPackage(String frame) {
        List<String> names = List.of(frame.split("\\.", -1));
        return names.subList(0, Math.max(0, Math.min(2, names.size() - 2)));
    }

    /** Without its line number. */
    public static String method(String frame) {
        int colon = frame.lastIndexOf(':');
        return colon < 0 ? frame : frame.substring(0, colon);
    }

    /** Without its package. */
    public static String shortened(String frame) {
        return frame.substring(frame.lastIndexOf('.', frame.lastIndexOf('.') - 1) + 1);
    }

    /** The frames of a Java or a kernel stack, in the order of the calls. */
    public static List<String> outermostFirst(@Nullable String stack) {
        List<String> frames =
                new ArrayList<>(Objects.requireNonNullElse(stack, "").lines().toList());
        Collections.reverse(frames);
        return frames;
    }
}
