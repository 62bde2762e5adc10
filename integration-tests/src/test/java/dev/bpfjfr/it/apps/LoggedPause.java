package dev.bpfjfr.it.apps;

/** A collection whose log, the FIFO {@code gc.fifo}, is full for half a second. */
public final class LoggedPause {
    private LoggedPause() {}

    public static void main(String[] none) throws Exception {
        Planted.shell("dd if=/dev/zero of=gc.fifo bs=1 oflag=nonblock 2>/dev/null || true");
        // It waits for the pause to be stuck, which only the VM thread can then be.
        String reading =
                "until grep -qs pipe_write /proc/$PPID/task/*/wchan; do sleep 0.05; done; sleep 0.5; exec cat gc.fifo";
        Process reader = new ProcessBuilder("sh", "-c", reading)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        System.gc();
        reader.destroy();
    }
}
