package dev.bpfjfr.linux;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The host's CPU lists, whose numbers need not be consecutive. */
public final class Cpus {
    private Cpus() {}

    public static List<Integer> online() throws BpfException {
        return read("online");
    }

    /**
     * A value that changes each time the CPU comes online, so that even a brief hotplug can be detected. It is the
     * inode of the CPU's topology directory in sysfs, which the kernel recreates. 0 if the CPU is offline or the
     * directory cannot be read.
     */
    public static long hotplugGeneration(int cpu) {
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
