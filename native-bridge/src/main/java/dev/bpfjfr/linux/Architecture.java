package dev.bpfjfr.linux;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The supported processors. Both are little-endian with 64-bit pointers, which the rest of the code assumes. */
public enum Architecture {
    X86_64("__x64_sys_"),
    AARCH64("__arm64_sys_");

    private final String syscallPrefix;

    Architecture(String syscallPrefix) {
        this.syscallPrefix = syscallPrefix;
    }

    /** Null unless this is Linux on a supported processor. */
    public static @Nullable Architecture detect() {
        if (!"Linux".equals(System.getProperty("os.name"))) {
            return null;
        }
        return switch (System.getProperty("os.arch", "")) {
            case "amd64", "x86_64" -> X86_64;
            case "aarch64" -> AARCH64;
            default -> null;
        };
    }

    public static Architecture current() {
        return requireNonNull(detect(), "unsupported platform");
    }

    /** The prefix of the kernel's symbols for system call entry points. */
    public String syscallPrefix() {
        return syscallPrefix;
    }

    /** As {@code uname -m} prints it. */
    public String machine() {
        return name().toLowerCase(Locale.ROOT);
    }
}
