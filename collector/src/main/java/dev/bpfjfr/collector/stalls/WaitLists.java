package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitGroup;
import dev.bpfjfr.protocol.messages.Throttle;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Shares the rate of listed waits among the groups. An event for each wait would cost thirty times as much. */
final class WaitLists {
    private static final int PER_SECOND = 1000;
    private static final int MAX_PER_SECOND = 50_000;

    /** By the group's number in the kernel. */
    private final List<WaitList> lists = new ArrayList<>();

    private final CMember group;
    private final Output output;
    private final int perSecond;

    WaitLists(StallPrograms programs, WaitTable table, Throttle throttle, FeatureContext context) {
        output = context.output(WaitEvents.LIST);
        group = programs.types().struct("listed_wait").member("group");
        CMember inKernel = programs.types().global(".bss", "shared").member("lists");
        for (WaitGroup each : WaitGroup.values()) {
            int number = group.asEnum().value("GROUP_" + each.name());
            lists.add(number, new WaitList(each, inKernel.element(number), programs, table, output));
        }
        perSecond = throttle.perSecond() == Throttle.UNLIMITED
                ? MAX_PER_SECOND
                : (int) Math.min(MAX_PER_SECOND, PER_SECOND * throttle.scale());
    }

    void applySettings() {
        share(perSecond);
    }

    /** Takes a {@code struct listed_wait}. */
    void record(ByteBuffer data, int base) {
        lists.get(group.readInt(data, base)).record(data, base);
    }

    void endPeriod(WritingBudget budget) {
        share(budget.listedWaits(perSecond));
        lists.forEach(WaitList::endPeriod);
    }

    /** Each group gets an equal share, and a part of what the others leave of theirs. */
    private void share(int rate) {
        int equal = Math.max(1, rate / lists.size());
        int spare = 0;
        int wanting = 0;
        for (WaitList list : lists) {
            spare += Math.max(0, equal - list.count());
            wanting += list.count() >= equal ? 1 : 0;
        }
        for (WaitList list : lists) {
            list.allow(output.isEnabled() ? equal + spare / Math.max(1, wanting) : 0);
        }
    }
}
