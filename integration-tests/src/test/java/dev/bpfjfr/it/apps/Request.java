package dev.bpfjfr.it.apps;

import jdk.jfr.Event;
import jdk.jfr.Name;

/** Runs a piece of work as a request. */
final class Request {
    @Name("test.Request")
    static final class Handled extends Event {
        String kind;

        /** What the work is planted to wait for. */
        String target;
    }

    private Request() {}

    /** Also serves {@code method=}. */
    static void handle(String kind, Object target, Planted.Work work) throws Exception {
        Handled request = new Handled();
        request.kind = kind;
        request.target = String.valueOf(target).replaceFirst("^(localhost)?/127", "127");
        request.begin();
        work.run();
        request.commit();
    }
}
