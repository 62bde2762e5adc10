package dev.bpfjfr.linux;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The running kernel's version, for the rare cases in which a feature cannot be probed. */
public final class KernelVersion {
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,3})\\.(\\d{1,3})\\.?(\\d{0,4})");

    private KernelVersion() {}

    /** Encoded like {@code LINUX_VERSION_CODE}. */
    public static int current() {
        return parse(System.getProperty("os.version", ""));
    }

    private static int parse(String release) {
        Matcher numbers = NUMBERS.matcher(release);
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

    /**
     * Whether {@code bpf_probe_read_user} into a map or a ring takes {@code vmap_area_lock}, and so can deadlock the host.
     * Trying that is no option. The fix is "mm: Fix copy_from_user_nofault()".
     */
    public static boolean deadlocksOnUserReads() {
        return deadlocksOnUserReads(
                System.getProperty("os.version", ""),
                Objects.requireNonNullElse(KernelFiles.text("/proc/sys/kernel/version"), ""));
    }

    /** @param build as from {@code uname -v}, where Debian has the patch level that its release leaves at 0 */
    static boolean deadlocksOnUserReads(String release, String build) {
        int debian = build.indexOf("Debian ");
        int version = Math.max(parse(release), debian < 0 ? 0 : parse(build.substring(debian + "Debian ".length())));
        return (version >= of(5, 19, 0) && version < of(6, 1, 36))
                || (version >= of(6, 2, 0) && version < of(6, 3, 10));
    }
}
