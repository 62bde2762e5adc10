package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.layout.Unit;

/** Fields that event types of several kinds have. */
public final class CommonFields {
    public static final Field JAVA_STACK =
            Field.text("javaStack", "Java Stack", "One frame a line, innermost first. Absent unless it is certain");

    /** The same field, in a record that has the id of a copy in place of the text. */
    public static final Field COPIED_JAVA_STACK = new Field(
            JAVA_STACK.name(), JAVA_STACK.label(), JAVA_STACK.description(), 0, new Shape.JavaStack(), Unit.NONE);

    public static final Field KERNEL_STACK =
            Field.text("kernelStack", "Kernel Stack", "One frame a line, innermost first");

    public static final Field ESTIMATED =
            Field.flag("estimated", "Estimated", "Its figures come from samples of /proc, and are not exact");

    // The JVM adds the following to each type that is Layout.ofThread, so no record holds them.
    public static final String OS_THREAD_ID = "osThreadId";
    public static final String OS_THREAD_NAME = "osThreadName";
    public static final String PROCESS_ID = "processId";

    /** The name of the field that holds an event's thread, in a JVM that does not let the agent set {@code eventThread}. */
    public static final String JAVA_THREAD = "javaThread";

    private CommonFields() {}
}
