package dev.bpfjfr.agent;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.agent.options.Options;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/** What runs on the application's main thread: as little as the options allow. */
public final class Agent {
    private static final int FAILURE_STATUS = 1;
    private static final String EXIT_THREAD = "bpfjfr-exit";

    private Agent() {}

    /**
     * The launcher calls this by reflection.
     *
     * @param forAttach whether {@code attach} has loaded the agent, which then starts nothing but its attach listener
     * @return to be run when {@code attach} finds no listener in this JVM. Null if the agent stays out of it
     */
    public static @Nullable Runnable start(String arguments, boolean forAttach, Instrumentation instrumentation)
            throws InterruptedException {
        if (ArchiveDump.isThisJvm(instrumentation)) {
            return null;
        }
        String text = forAttach ? "record=off,programs=off,stalls=off,requests=off,wait=on" : arguments;
        // Without options there is nothing to check before main, so even loading the parser is left to the background.
        return startWith(text.isEmpty() ? null : parse(text), forAttach, instrumentation);
    }

    private static Options parse(String arguments) {
        try {
            return Options.parse(arguments);
        } catch (OptionException e) {
            Console.warn(String.valueOf(e.getMessage()));
            System.exit(FAILURE_STATUS);
            throw new IllegalStateException(e);
        }
    }

    private static Runnable startWith(@Nullable Options options, boolean forAttach, Instrumentation instrumentation)
            throws InterruptedException {
        Background background = new Background(options, forAttach, instrumentation);
        Thread thread = new Thread(new AgentThreads(), background, "bpfjfr-setup");
        thread.setDaemon(true);
        thread.setContextClassLoader(Agent.class.getClassLoader());
        if (options == null || !options.waitsForSetUp()) {
            Thread hook = new Thread(thread.getThreadGroup(), background, EXIT_THREAD);
            hook.setDaemon(true);
            Runtime.getRuntime().addShutdownHook(hook);
            try {
                thread.start();
            } catch (OutOfMemoryError e) {
                // The hook would wait for a set-up that never began.
                Runtime.getRuntime().removeShutdownHook(hook);
                throw e;
            }
            return new ListenAgain(background);
        }
        thread.start();
        if (!background.setUp().await() && options.strict()) {
            Console.warn("Ending the JVM, because of strict=on.");
            System.exit(FAILURE_STATUS);
        }
        return new ListenAgain(background);
    }

    /** Not a lambda, because linking the first one would delay {@code main}. */
    private static final class ListenAgain implements Runnable {
        private final Background background;

        ListenAgain(Background background) {
            this.background = background;
        }

        @Override
        public void run() {
            background.setUp().listenAgain();
        }
    }

    /** Keeps {@link SetUp} and all that it needs from being loaded before {@code main}. It also serves as the exit hook. */
    private static final class Background implements Runnable {
        private final @Nullable Options options;
        private final boolean forAttach;
        private final Instrumentation instrumentation;
        private @Nullable SetUp setUp;

        Background(@Nullable Options options, boolean forAttach, Instrumentation instrumentation) {
            this.options = options;
            this.forAttach = forAttach;
            this.instrumentation = instrumentation;
        }

        synchronized SetUp setUp() {
            if (setUp == null) {
                setUp = new SetUp(options != null ? options : parse(""), forAttach, instrumentation);
            }
            return setUp;
        }

        @Override
        public void run() {
            if (Thread.currentThread().getName().equals(EXIT_THREAD)) {
                setUp().awaitAtExit();
            } else {
                setUp().run();
            }
        }
    }
}
