package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;

/** Threads touched memory that the kernel had to fetch first. */
public final class PageFaultRule extends SubjectRule {
    public PageFaultRule() {
        super("PageFaults", "Page Faults", StallCause.PAGE_FAULT, Template.WAITING_FOR_PAGES);
    }

    @Override
    Phrase solution(StallTime worst) {
        String path = worst.subject();
        return path == null || !path.startsWith("/")
                ? Template.FIX_ANONYMOUS_FAULTS.of()
                : Template.FIX_FILE_FAULTS.of();
    }
}
