package dev.bpfjfr.jmc.parser;

import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.layout.Layout;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;
import org.openjdk.jmc.flightrecorder.parser.IEventSinkFactory;
import org.openjdk.jmc.flightrecorder.parser.IParserExtension;
import org.openjdk.jmc.flightrecorder.parser.ValueField;

/** The parser extension. It changes no event that is not the agent's. */
public final class ParserExtension implements IParserExtension {
    private static final class Sinks implements IEventSinkFactory {
        private final IEventSinkFactory next;
        private final StackTraces stacks = new StackTraces();
        private final MainCauses causes = new MainCauses();
        private final Set<String> declared = ConcurrentHashMap.newKeySet();

        Sinks(IEventSinkFactory next) {
            this.next = next;
        }

        @Override
        public IEventSink create(
                String type, String label, String[] category, String description, List<ValueField> fields) {
            if (!Catalog.isAgentType(type)) {
                return causes.noting(type, fields, next.create(type, label, category, description, fields));
            }
            declared.add(type);
            EventRewriter rewriter = new EventRewriter(type, fields, stacks);
            IEventSink stored = next.create(type, label, category, description, rewriter.fields());
            IEventSink sink = MainCauses.areOf(type) ? causes.holding(type, rewriter.fields(), stored) : stored;
            return values -> sink.addEvent(rewriter.apply(values));
        }

        @Override
        public void flush() {
            causes.release();
            for (Layout type : Catalog.types()) {
                if (!declared.contains(type.name())) {
                    create(
                            type.name(),
                            type.label(),
                            type.category().toArray(String[]::new),
                            Declarations.standIn(type),
                            Declarations.fieldsOf(type));
                }
            }
            next.flush();
        }
    }

    /** JMC calls this once for each recording, and the factory from a thread for each chunk. */
    @Override
    public IEventSinkFactory getEventSinkFactory(IEventSinkFactory next) {
        return new Sinks(next);
    }
}
