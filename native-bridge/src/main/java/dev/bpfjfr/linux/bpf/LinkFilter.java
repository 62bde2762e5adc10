package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.BpfException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Passes on the attachments that have no link. {@link HostLinks} reports the others, under another name. */
final class LinkFilter {
    private final Map<Attachment, Integer> links = new HashMap<>();
    private final Search.Sink<Attachment> sink;

    LinkFilter(Search.Sink<Attachment> sink) throws BpfException {
        this.sink = sink;
        HostLinks.onCgroupsAndNetworks().forEach(link -> links.merge(link, 1, Integer::sum));
    }

    /**
     * A program with more attachments than links keeps them all, as the kernel does not tell which is which.
     *
     * @param found all that one cgroup, interface or namespace has of the kind
     */
    void offer(List<Attachment> found, String linkKind, String linkTarget) {
        Map<Integer, Integer> counts = new HashMap<>();
        found.forEach(attachment -> counts.merge(attachment.programId(), 1, Integer::sum));
        for (Attachment attachment : found) {
            int id = attachment.programId();
            if (counts.getOrDefault(id, 0) > links.getOrDefault(new Attachment(id, linkKind, linkTarget), 0)) {
                sink.found(id, attachment);
            }
        }
    }
}
