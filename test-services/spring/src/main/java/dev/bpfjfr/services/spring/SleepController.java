package dev.bpfjfr.services.spring;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Keeps one of the server's threads, and nothing else. */
@RestController
final class SleepController {
    @GetMapping("/warm-up")
    String warmUp() {
        return "warm\n";
    }

    @GetMapping({"/crowd", "/customers/{customer}/orders/{order}"})
    String sleep(@RequestParam("millis") long millis) throws InterruptedException {
        long start = System.nanoTime();
        Thread.sleep(millis);
        return Truth.of("handler", System.nanoTime() - start) + Truth.of("slept", millis * 1_000_000) + "thread="
                + Thread.currentThread() + "\n";
    }
}
