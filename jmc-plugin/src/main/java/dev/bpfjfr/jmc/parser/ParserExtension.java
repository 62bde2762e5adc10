package dev.bpfjfr.jmc.parser;

import dev.bpfjfr.protocol.catalog.Catalog;
import java.util.List;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;
import org.openjdk.jmc.flightrecorder.parser.IEventSinkFactory;
import org.openjdk.jmc.flightrecorder.parser.IParserExtension;
import org.openjdk.jmc.flightrecorder.parser.ValueField;

/** The parser extension. It leaves every event that is not the agent's alone. */
public final class ParserExtension implements IParserExtension {
    /** JMC calls this once for each recording, and the factory from a thread for each chunk. */
    @Override
    public IEventSinkFactory getEventSinkFactory(IEventSinkFactory next) {
        StackTraces stacks = new StackTraces();
        return new IEventSinkFactory() {
            @Override
            public IEventSink create(
                    String type, String label, String[] category, String description, List<ValueField> fields) {
                if (!Catalog.isAgentType(type)) {
                    return next.create(type, label, category, description, fields);
                }
                EventRewriter rewriter = new EventRewriter(type, fields, stacks);
                IEventSink sink = next.create(type, label, category, description, rewriter.fields());
                return values -> sink.addEvent(rewriter.apply(values));
            }

            @Override
            public void flush() {
                next.flush();
            }
        };
    }
}
