package dev.bpfjfr.analysis.export;

import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.profile.WaitStacks;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Folded stacks, as flamegraph.pl reads them: frames from the outermost on, joined by semicolons, and microseconds. */
public final class CollapsedStacks implements Export {
    /** Lines are added up until their stacks have this many characters. The tools add up those that recur after that. */
    private static final int MOST_CHARACTERS = 16 << 20;

    /** By this suffix, flame graphs colour a frame as the kernel's. */
    private static final String KERNEL = "_[k]";

    private record Stack(
            CauseId cause,
            List<String> labels,
            @Nullable String java,
            @Nullable String kernel) {}

    private final Writer out;
    private final Map<Stack, Long> nanos = new LinkedHashMap<>();
    private long characters;
    private boolean isEmpty = true;

    public CollapsedStacks(Writer out) {
        this.out = out;
    }

    @Override
    public void add(RecordingModel model) throws IOException {
        WaitStacks.of(model, new Explainer(model), wait -> {
            Stack stack = new Stack(wait.cause(), wait.labels(), wait.javaStack(), wait.kernelStack());
            characters += nanos.containsKey(stack)
                    ? 0
                    : 200 + String.valueOf(stack.java).length();
            nanos.merge(stack, wait.nanos(), Long::sum);
        });
        if (characters > MOST_CHARACTERS) {
            finish();
        }
    }

    @Override
    public void finish() throws IOException {
        for (Map.Entry<Stack, Long> each : nanos.entrySet()) {
            long micros = Math.round(each.getValue() / 1000.0);
            if (micros > 0) {
                out.append(frames(each.getKey()))
                        .append(" ")
                        .append(Long.toString(micros))
                        .append("\n");
                isEmpty = false;
            }
        }
        nanos.clear();
        characters = 0;
    }

    @Override
    public boolean isEmpty() {
        return isEmpty;
    }

    private static StringBuilder frames(Stack stack) {
        StringBuilder line = new StringBuilder(frame(stack.cause.id()));
        stack.labels.forEach(label -> line.append(';').append(frame(label)));
        JavaStacks.outermostFirst(stack.java).forEach(java -> line.append(';').append(frame(java)));
        JavaStacks.outermostFirst(stack.kernel)
                .forEach(kernel -> line.append(';').append(frame(kernel)).append(KERNEL));
        // Some tools take a number before the last for a second count.
        int space = line.lastIndexOf(" ");
        if (space >= 0 && line.substring(space + 1).matches("[\\d.]*")) {
            line.setCharAt(space, '_');
        }
        return line;
    }

    /** The format has no escapes. */
    private static String frame(String name) {
        return name.isEmpty() ? "?" : Formats.text(name).replace(';', ':');
    }
}
