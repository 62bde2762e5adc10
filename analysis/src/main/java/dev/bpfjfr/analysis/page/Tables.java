package dev.bpfjfr.analysis.page;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.text.Formats;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The page's texts and stacks, each once. The rest of its data refers to them by index. */
final class Tables {
    private static final int LONGEST_TEXT = 600;

    private record Frame(@Nullable Integer caller, String name) {}

    private final Map<String, Integer> texts = new LinkedHashMap<>();
    private final Map<Frame, Integer> frames = new LinkedHashMap<>();
    private final IdentityHashMap<List<String>, Integer> stacks = new IdentityHashMap<>();

    @Nullable
    Integer text(@Nullable String text) {
        return text == null ? null : texts.computeIfAbsent(text, first -> texts.size());
    }

    /** The index of its innermost frame; null for an empty stack. Stacks share their outer frames. */
    @Nullable
    Integer stack(List<String> outermostFirst) {
        return stacks.computeIfAbsent(outermostFirst, first -> {
            Integer index = null;
            for (String name : outermostFirst) {
                index = frames.computeIfAbsent(new Frame(index, name), unknown -> frames.size());
            }
            return index;
        });
    }

    void write(JsonWriter out) throws IOException {
        out.name("frames").beginArray();
        for (Frame frame : frames.keySet()) {
            out.value(frame.caller == null ? -1 : frame.caller).value(text(frame.name));
        }
        out.endArray().name("texts").beginArray();
        for (String text : texts.keySet()) {
            out.value(Formats.shortened(text, LONGEST_TEXT));
        }
        out.endArray();
    }
}
