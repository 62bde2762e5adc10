package dev.bpfjfr.collector.stacks;

import dev.bpfjfr.collector.ctypes.CMember;
import java.nio.ByteBuffer;

/**
 * The setting of a {@code struct bpfjfr_rate}.
 *
 * @param perSecond 0 for none at all
 * @param burst how many may come at once
 */
public record Rate(double perSecond, int burst) {
    public Rate times(double factor) {
        return new Rate(perSecond * factor, (int) (burst * factor));
    }

    public void writeTo(ByteBuffer data, CMember rate) {
        long interval = perSecond == 0 ? 0 : (long) (1e9 / perSecond);
        rate.member("burst_ns").write(data, 0, interval * Math.max(0, burst - 1));
        rate.member("interval_ns").write(data, 0, interval);
    }
}
