package dev.bpfjfr.samples;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** An event such as any service might write for its requests. */
@Name("demo.Request")
@Label("Request")
@Category("Demo")
@StackTrace(false)
final class Request extends Event {
    @Label("Path")
    final String path;

    @Label("Planted Delay")
    @Description("What the planted fault cost this request, by the demo's own measure")
    @Timespan
    long planted;

    Request(String path) {
        this.path = path;
    }
}
