package dev.bpfjfr.agent.jvm.recording;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names of the trigger files of one {@code file=}: {@code app-trigger-20260302T111350Z-4711.jfr} for {@code app.jfr}. */
final class TriggerNames {
    /** Follows the name while a file is being written. */
    static final String PART = ".part";

    private static final String PID = "%p";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final String stem;
    private final String pid;
    private final Pattern ofAnyJvm;

    /** @param template {@code file=}, with any {@code %p} */
    TriggerNames(Path template, long pid) {
        stem = Objects.toString(template.getFileName(), "").replaceFirst("\\.jfr$", "") + "-trigger";
        this.pid = Long.toString(pid);
        ofAnyJvm = Pattern.compile(
                Stream.of(stem.split(PID, -1)).map(Pattern::quote).collect(Collectors.joining("\\d+"))
                        + "-(\\d{8}T\\d{6}Z)" + (stem.contains(PID) ? "" : "-\\d+") + "(?:_\\d+)?\\.jfr");
    }

    /** @param number from 1. In containers many JVMs have the same pid */
    String of(Instant time, int number) {
        return stem.replace(PID, pid) + "-" + TIME.format(time) + (stem.contains(PID) ? "" : "-" + pid)
                + (number == 1 ? "" : "_" + number) + ".jfr";
    }

    /** The time in any JVM's trigger file's name, as text that sorts by it. Null for every other name. */
    @Nullable
    String timeIn(String name) {
        Matcher parts = ofAnyJvm.matcher(name);
        return parts.matches() ? parts.group(1) : null;
    }

    /** The same for every JVM with this {@code file=}. Hidden, so that a glob for the trigger files finds only those. */
    String lockFile() {
        return "." + stem.replace(PID, "p") + ".lock";
    }
}
