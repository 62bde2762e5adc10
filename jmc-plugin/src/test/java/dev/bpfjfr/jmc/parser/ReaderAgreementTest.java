package dev.bpfjfr.jmc.parser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.reader.RecordingReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.DataAmount;
import jdk.jfr.Name;
import jdk.jfr.Percentage;
import jdk.jfr.Recording;
import jdk.jfr.Timespan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;
import org.openjdk.jmc.flightrecorder.parser.IEventSinkFactory;
import org.openjdk.jmc.flightrecorder.parser.IParserExtension;
import org.openjdk.jmc.flightrecorder.parser.ValueField;
import org.openjdk.jmc.flightrecorder.parser.synthetic.SyntheticAttributeExtension;

/** The commands' parser and JMC's must see the same events, or the plugin's verdicts would not be those of the commands. */
class ReaderAgreementTest {
    @Name("test.Values")
    static final class Values extends jdk.jfr.Event {
        boolean flag = true;
        // JMC reads a negative one as unsigned.
        byte tiny = 3;
        short small = -300;
        int negative = -7;
        long large = Long.MAX_VALUE;
        double real = 0.25;
        String text = "gr\u00fc\u00df \u4e16\u754c \ud83d\ude00 ".repeat(40);
        String empty = "";
        String absent;
        Class<?> array = int[][].class;
        Thread other = Thread.currentThread();

        @Percentage
        float share = 0.5f;

        @DataAmount
        long bytes = 3 << 20;

        @Timespan(Timespan.MILLISECONDS)
        long millis = 1500;
    }

    private record Feed(EventSink sink) implements IParserExtension, IEventSinkFactory {
        @Override
        public IEventSinkFactory getEventSinkFactory(IEventSinkFactory store) {
            return this;
        }

        @Override
        public IEventSink create(
                String type, String label, String[] category, String description, List<ValueField> fields) {
            JmcEvent event = JmcEvent.withFields(type, fields);
            Consumer<Event> consumer = sink.forType(type);
            return values -> consumer.accept(event.of(index -> values[index]));
        }

        @Override
        public void flush() {}
    }

    static Stream<Path> recordings() throws IOException {
        return Files.walk(Path.of("../integration-tests/src/test/resources"))
                .filter(file -> file.toString().endsWith(".jfr.gz"));
    }

    /** The JDK's other types have nested structs, which only JMC shows. */
    private static boolean isCompared(String type) {
        return !type.startsWith("jdk.")
                || JvmWait.ofType(type) != null
                || type.matches("jdk\\.(\\w+Sample|GCPhasePause|ExecuteVMOperation|ThreadStart|CPULoad)");
    }

    private static EventSink describing(List<String> events) {
        return type -> !isCompared(type)
                ? EventSink.IGNORE
                : event -> {
                    RecordedThread thread = event.thread();
                    StringBuilder text = new StringBuilder(
                            type + " " + event.start() + " " + event.duration() + " " + event.stack());
                    text.append(thread == null ? "" : List.of(thread.name(), thread.javaId(), thread.isVirtual()));
                    Map<String, String> shown = event.fieldsAsText();
                    new TreeSet<>(event.fieldNames())
                            .stream()
                                    .filter(field -> !field.matches("(sampled|event)Thread"))
                                    .forEach(field -> text.append(Arrays.asList(
                                            field,
                                            event.text(field),
                                            shown.get(field),
                                            event.flag(field),
                                            field.matches("real|share|jvm.*|machineTotal")
                                                    ? null
                                                    : event.number(field))));
                    events.add(text.toString());
                };
    }

    @ParameterizedTest
    @MethodSource("recordings")
    void bothReadTheSame(Path recording) throws Exception {
        List<String> ours = new ArrayList<>();
        try (RecordingReader reader = RecordingReader.open(recording, share -> {})) {
            reader.read(describing(ours));
        }
        List<String> jmcs = Collections.synchronizedList(new ArrayList<>());
        JfrLoaderToolkit.loadEvents(
                List.of(recording.toFile()), List.of(new SyntheticAttributeExtension(), new Feed(describing(jmcs))));

        Collections.sort(ours);
        Collections.sort(jmcs);
        assertThat(ours).isNotEmpty().hasSize(jmcs.size());
        IntStream.range(0, ours.size()).forEach(i -> assertThat(ours.get(i)).isEqualTo(jmcs.get(i)));
    }

    @Test
    void andEveryKindOfValue(@TempDir Path directory) throws Exception {
        try (Recording recording = new Recording()) {
            recording.start();
            new Values().commit();
            recording.dump(directory.resolve("values.jfr"));
        }
        bothReadTheSame(directory.resolve("values.jfr"));
    }
}
