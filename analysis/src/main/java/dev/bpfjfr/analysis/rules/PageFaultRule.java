package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitDetail;

/** Threads touched memory that the kernel had to fetch first. */
public final class PageFaultRule extends SubjectRule {
    public PageFaultRule() {
        super("PageFaults", "Page Faults", StallCause.PAGE_FAULT, Template.WAITING_FOR_PAGES);
    }

    @Override
    Phrase solution(StallTime worst) {
        String path = worst.subject();
        if (path == null || !path.startsWith("/")) {
            return Template.FIX_ANONYMOUS_FAULTS.of();
        } else if (path.contains("/hsperfdata_")) {
            return Template.FIX_PERF_DATA.of();
        }
        WaitDetail detail = worst.activity().detail();
        return detail == WaitDetail.WRITE_FAULT || detail == WaitDetail.DIRTY_PAGES
                ? Template.FIX_WRITE_FAULTS.of()
                : Template.FIX_FILE_FAULTS.of();
    }
}
