package dev.bpfjfr.agent;

import dev.bpfjfr.agent.emitter.Console;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.agent.seam.FeatureStatus;
import java.lang.instrument.Instrumentation;
import java.util.Objects;

/** What runs on the application's main thread: as little as the options allow. */
public final class Agent {
    private static final int FAILURE_STATUS = 1;

    private Agent() {}

    /** The launcher calls this by reflection. */
    public static void start(String arguments, Instrumentation instrumentation) throws InterruptedException {
        Options options;
        try {
            options = Options.parse(arguments);
        } catch (OptionException e) {
            Console.warn(String.valueOf(e.getMessage()));
            System.exit(FAILURE_STATUS);
            return;
        }
        start(options, false, instrumentation);
    }

    /** The launcher calls this by reflection when {@code attach} has loaded the agent. It only opens the door. */
    public static void startForAttach(Instrumentation instrumentation) throws InterruptedException, OptionException {
        start(Options.parse("record=off,programs=off,stalls=off,wait=on"), true, instrumentation);
    }

    private static void start(Options options, boolean forAttach, Instrumentation instrumentation)
            throws InterruptedException {
        SetUp setUp = new SetUp(options, forAttach, instrumentation);
        Thread thread = new Thread(new AgentThreads(), setUp, "bpfjfr-setup");
        thread.setDaemon(true);
        thread.setContextClassLoader(Agent.class.getClassLoader());
        thread.start();
        if (options.waitsForSetUp()) {
            if (!setUp.await() && options.strict()) {
                Console.warn("Ending the JVM, because of strict=on.");
                System.exit(FAILURE_STATUS);
            }
        } else {
            Thread hook = new Thread(thread.getThreadGroup(), setUp.new AtExit(), "bpfjfr-exit");
            hook.setDaemon(true);
            Runtime.getRuntime().addShutdownHook(hook);
        }
    }

    /**
     * Threads that the agent's threads start inherit this group. It keeps them out of the application's
     * {@code Thread.activeCount()}, and their exceptions away from its default handler.
     */
    private static final class AgentThreads extends ThreadGroup {
        AgentThreads() {
            super(
                    Objects.requireNonNullElse(
                            Thread.currentThread().getThreadGroup().getParent(),
                            Thread.currentThread().getThreadGroup()),
                    "bpfjfr");
        }

        @Override
        public void uncaughtException(Thread thread, Throwable e) {
            Console.warn(String.valueOf(
                    FeatureStatus.crashed(thread.getName(), false, e).reason()));
        }
    }
}
