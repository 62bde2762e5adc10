package dev.bpfjfr.services.spring;

import java.io.IOException;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Uses the CPU, and so waits for one if other processes are busy. */
@RestController
final class CpuController {
    @GetMapping("/compute")
    String compute() throws IOException {
        // Long enough for fifteen of JFR's samples.
        return burn(300_000_000);
    }

    @GetMapping("/neighbours")
    String besideNeighbours() throws IOException {
        return burn(100_000_000);
    }

    private static String burn(long nanos) throws IOException {
        ThreadClock start = ThreadClock.now();
        ThreadClock used;
        long price = 1;
        do {
            price = price(price);
            used = ThreadClock.now().since(start);
        } while (used.onCpu() < nanos);
        return Truth.of("cpu", used.onCpu()) + Truth.of("runQueue", used.queued()) + "price=" + price + "\n";
    }

    /** Takes some milliseconds, so that reading the clock between calls is next to nothing. */
    private static long price(long seed) {
        long price = seed;
        for (long i = 0; i < 5_000_000; i++) {
            price = (price ^ (price >>> 7)) * 31 + i;
        }
        return price;
    }
}
