package dev.bpfjfr.linux;

import java.util.List;

/** The host's CPU lists, which can have holes. */
public final class Cpus {
    private Cpus() {}

    public static List<Integer> online() throws BpfException {
        return read("online");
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
