package dev.bpfjfr.it.apps;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** Runs work below more than a hundred frames that differ each time, and records what Java itself says that they are. */
public final class Deep {
    /** The frames from {@link #act} outwards, while the work runs. */
    @Name("test.KnownStack")
    @StackTrace(false)
    static final class Known extends Event {
        String kind;
        int number;
        String frames;

        int begin(Throwable here) {
            frames = Stream.of(here.getStackTrace())
                    .map(frame -> frame.getClassName() + "." + frame.getMethodName()
                            + (frame.getLineNumber() > 0 ? ":" + frame.getLineNumber() : ""))
                    .collect(Collectors.joining("\n"));
            begin();
            return number;
        }
    }

    public interface Work {
        void run(int number) throws Exception;
    }

    private interface Step {
        void take(Deep deep, int left) throws Exception;
    }

    private static final int STEPS = 50;
    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final Step[] SHAPES = {Deep::plain, Deep::inlined, Deep::locked, Deep::manyArguments};

    private final Known known = new Known();
    private final Work work;

    /** Runs half way down. */
    private final Runnable pause;

    private Deep(String kind, Work work, Runnable pause) {
        known.kind = kind;
        known.number = NUMBERS.getAndIncrement();
        this.work = work;
        this.pause = pause;
    }

    public static void run(String kind, Work work) throws Exception {
        run(kind, work, () -> {});
    }

    static void run(String kind, Work work, Runnable pause) throws Exception {
        Deep deep = new Deep(kind, work, pause);
        // The JVM calls Java code again here on JDK 17, and through method handles later.
        Deep.class.getDeclaredMethod("next", int.class).invoke(deep, STEPS);
    }

    /** Gives the compilers a reason to take most of the frames on. */
    static void warmUp(int rounds) throws Exception {
        for (int i = 0; i < rounds; i++) {
            new Deep(null, number -> {}, () -> {}).next(STEPS);
        }
    }

    private void next(int left) throws Exception {
        if (left == STEPS / 2 || left == 0) {
            pause.run();
        }
        if (left == 0) {
            act();
        } else {
            SHAPES[((known.number + 1) * 0x9e3779b9 >>> left % 29) & 3].take(this, left - 1);
        }
    }

    private void act() throws Exception {
        if (known.kind != null) {
            work.run(known.begin(new Throwable()));
            known.commit();
        }
    }

    private void plain(int left) throws Exception {
        next(left);
    }

    private void inlined(int left) throws Exception {
        plain(left);
    }

    private void locked(int left) throws Exception {
        synchronized (known) {
            next(left);
        }
    }

    private void manyArguments(int left) throws Exception {
        onStack(1, 2, 3, 4, 5, 6, 7, 8, 9, left);
    }

    private void onStack(long a, long b, long c, long d, long e, long f, long g, long h, long i, int left)
            throws Exception {
        next(a + b + c + d + e + f + g + h + i > 0 ? left : 0);
    }
}
