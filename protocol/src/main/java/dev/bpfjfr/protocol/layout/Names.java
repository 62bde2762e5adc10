package dev.bpfjfr.protocol.layout;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes legal event and field names out of other people's. Users' scripts depend on these rules. */
public final class Names {
    private static final Set<String> KEYWORDS = Set.of(("_ abstract assert boolean break byte case catch char class"
                    + " const continue default do double else enum extends false final finally float for goto if"
                    + " implements import instanceof int interface long native new null package private protected"
                    + " public return short static strictfp super switch synchronized this throw throws transient"
                    + " true try void volatile while")
            .split(" "));
    private static final Set<String> RESERVED_FIELDS = Set.of(
            "startTime",
            "duration",
            "eventThread",
            "stackTrace",
            "osThreadId",
            "osThreadName",
            "processId",
            "javaThread");

    private Names() {}

    public static String type(String... parts) {
        return Arrays.stream(parts).map(Names::part).collect(Collectors.joining("."));
    }

    public static String field(String name) {
        String legal = part(name);
        return RESERVED_FIELDS.contains(legal) ? legal + "_" : legal;
    }

    private static String part(String text) {
        StringBuilder legal = new StringBuilder();
        text.codePoints().forEach(c -> legal.append(c < 128 && Character.isLetterOrDigit(c) ? (char) c : '_'));
        if (legal.isEmpty() || Character.isDigit(legal.charAt(0))) {
            legal.insert(0, '_');
        }
        return KEYWORDS.contains(legal.toString()) ? legal + "_" : legal.toString();
    }
}
