package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rule on stalls that blames the file, peer or other subject that cost the most. */
abstract class SubjectRule extends StallRule {
    /** No file is blamed alone with less than this share, if its directory has more. */
    private static final double MAIN_SHARE = 0.6;

    private static final double NEARLY_ALL = 0.9;

    SubjectRule(String id, String name, StallCause cause, Template were) {
        super(id, name, cause, were);
    }

    SubjectRule(String id, String name, String type, Template were, long longestMillis) {
        super(id, name, type, were, longestMillis);
    }

    /** @param worst the kind of wait that cost the most on that subject */
    abstract Phrase solution(StallTime worst);

    /** Takes the subject's share, and the subject. */
    Template shareTemplate() {
        return Template.SHARE_ON;
    }

    @Override
    Blame blame(StallTotal<StallTime> all, List<StallTime> stalls, Analysis analysis) {
        List<StallTime> named = all.stalls().stream()
                .filter(time -> time.subject() != null && !WaitKind.OTHER.equals(time.subject()))
                .toList();
        if (named.isEmpty()) {
            return new Blame(List.of(), solution(mainKind(all.stalls())));
        }
        StallTotal<StallTime> culprit = StallTotal.by(named, StallTime::subject).get(0);
        List<Phrase> sentences = new ArrayList<>();
        StallTotal<StallTime> directory =
                culprit.nanos() < MAIN_SHARE * nanos(named) ? mainDirectory(named, sentences, all) : null;
        if (directory == null || share(nanos(named), all) > NEARLY_ALL) {
            sentences.add(shareTemplate()
                    .of(share(culprit.nanos(), all), culprit.longest().subject()));
        }
        return new Blame(sentences, solution(mainKind((directory == null ? culprit : directory).stalls())));
    }

    static StallTime mainKind(List<StallTime> times) {
        return StallTotal.by(times, StallTime::kind).get(0).longest();
    }

    /** Finds and names the deepest directory that holds most of the time, as a database's does with its many files. */
    private static @Nullable StallTotal<StallTime> mainDirectory(
            List<StallTime> named, List<Phrase> sentences, StallTotal<StallTime> all) {
        StallTotal<StallTime> deepest = null;
        String name = null;
        for (int depth = 1; ; depth++) {
            int names = depth;
            List<StallTotal<StallTime>> directories = StallTotal.by(
                    named.stream()
                            .filter(time -> directory(time, names) != null)
                            .toList(),
                    time -> directory(time, names));
            if (directories.isEmpty() || directories.get(0).nanos() < MAIN_SHARE * nanos(named)) {
                break;
            }
            deepest = directories.get(0);
            name = directory(deepest.longest(), names);
        }
        if (deepest != null) {
            double namedShare = share(nanos(named), all);
            sentences.add(
                    namedShare > NEARLY_ALL
                            ? Template.SHARE_UNDER.of(share(deepest.nanos(), all), name)
                            : Template.NAMED_SHARE_UNDER.of(namedShare, (double) deepest.nanos() / nanos(named), name));
        }
        return deepest;
    }

    /** The first so many names of a file's path, if the file lies below them. */
    private static @Nullable String directory(StallTime time, int names) {
        String path = String.valueOf(time.subject());
        int end = path.startsWith("/") ? 0 : -1;
        for (int i = 0; i < names && end >= 0; i++) {
            end = path.indexOf('/', end + 1);
        }
        return end < 0 ? null : path.substring(0, end);
    }
}
