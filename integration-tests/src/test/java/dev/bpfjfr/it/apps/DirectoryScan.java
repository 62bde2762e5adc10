package dev.bpfjfr.it.apps;

import java.io.File;
import java.io.FileInputStream;

/** Opens and closes each file in its working directory, which drops the process's fcntl locks on them. */
public final class DirectoryScan {
    private DirectoryScan() {}

    public static void main(String[] steps) throws Exception {
        for (File file : new File(".").listFiles(File::isFile)) {
            new FileInputStream(file).close();
        }
        Script.main(steps);
    }
}
