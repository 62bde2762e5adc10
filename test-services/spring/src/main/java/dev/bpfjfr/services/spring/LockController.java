package dev.bpfjfr.services.spring;

import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Waits for a lock whose holder writes and syncs a file in the working directory. */
@RestController
final class LockController {
    private final Journal underMonitor = new Journal("synchronized.journal");
    private final Journal underLock = new Journal("reentrant-lock.journal");
    private final ReentrantLock lock = new ReentrantLock(true);

    @GetMapping("/synchronized")
    String withMonitor() throws IOException {
        long arrival = System.nanoTime();
        synchronized (underMonitor) {
            return underMonitor.append(arrival);
        }
    }

    @GetMapping("/reentrant-lock")
    String withLock() throws IOException {
        long arrival = System.nanoTime();
        lock.lock();
        try {
            return underLock.append(arrival);
        } finally {
            lock.unlock();
        }
    }
}
