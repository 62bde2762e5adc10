package dev.bpfjfr.linux;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The running kernel's version, for the rare cases in which a feature cannot be probed. */
public final class KernelVersion {
    private KernelVersion() {}

    /** Encoded like {@code LINUX_VERSION_CODE}. */
    public static int current() {
        Matcher numbers = Pattern.compile("(\\d+)\\.(\\d+)\\.?(\\d*)").matcher(System.getProperty("os.version", ""));
        return numbers.lookingAt()
                ? of(
                        Integer.parseInt(numbers.group(1)),
                        Integer.parseInt(numbers.group(2)),
                        Integer.parseInt("0" + numbers.group(3)))
                : 0;
    }

    public static int of(int major, int minor, int patch) {
        return major << 16 | minor << 8 | Math.min(patch, 255);
    }
}
