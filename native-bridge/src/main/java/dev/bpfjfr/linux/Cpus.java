package dev.bpfjfr.linux;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The host's CPU lists, which can have holes. */
public final class Cpus {
    private Cpus() {}

    public static List<Integer> online() throws BpfException {
        return read("online");
    }

    /**
     * Differs each time that a CPU has come online, however briefly it was away: the kernel makes this directory anew.
     * 0 if the CPU is offline, or sysfs does not tell.
     */
    public static long incarnation(int cpu) {
        try {
            return (Long) Files.getAttribute(Path.of("/sys/devices/system/cpu/cpu" + cpu + "/topology"), "unix:ino");
        } catch (IOException e) {
            return 0;
        }
    }

    /** How many values a per-CPU map holds for each key. */
    public static int possible() throws BpfException {
        return read("possible").size();
    }

    private static List<Integer> read(String list) throws BpfException {
        String path = "/sys/devices/system/cpu/" + list;
        String text = KernelFiles.text(path);
        if (text == null) {
            throw new BpfException("list the CPUs", path + " is unreadable", "Mount sysfs on /sys.");
        }
        return Range.parseList(text).stream().flatMap(Range::numbers).toList();
    }
}
