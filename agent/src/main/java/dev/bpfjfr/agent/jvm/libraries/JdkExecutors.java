package dev.bpfjfr.agent.jvm.libraries;

import dev.bpfjfr.agent.jvm.hooks.Accessor;
import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.requests.Tasks;
import java.util.List;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.TimeUnit;

/** ThreadPoolExecutor, ForkJoinPool and CompletableFuture. */
final class JdkExecutors {
    private static final String PACKAGE = "java.util.concurrent.";

    private JdkExecutors() {}

    static void hook(Hooks hooks, Tasks tasks) {
        threadPool(hooks, PACKAGE + "ThreadPoolExecutor", "execute", tasks);
        hooks.in(PACKAGE + "ScheduledThreadPoolExecutor").onEntry("delayedExecute", (self, value) -> {
            // A timeout that a request sets is none of its work.
            if (tasks.isInRequest()
                    && value instanceof RunnableScheduledFuture<?> task
                    && !task.isPeriodic()
                    && task.getDelay(TimeUnit.NANOSECONDS) <= 0) {
                tasks.submitted(task);
            }
        });

        Hooks.InClass queue = hooks.in(PACKAGE + "ForkJoinPool$WorkQueue");
        queue.onEntry("push", (self, task) -> tasks.pushed(task));
        if (queue.members().contains("lockedPush")) {
            queue.onEntry("lockedPush", (self, task) -> tasks.pushed(task));
        }
        runs(hooks.in(PACKAGE + "ForkJoinTask"), "doExec", tasks);

        // Before JDK 25, with two CPUs or fewer, each of a CompletableFuture's tasks gets a thread of its own.
        Hooks.InClass threadPerTask = hooks.in(PACKAGE + "CompletableFuture$ThreadPerTaskExecutor");
        if (!threadPerTask.members().isEmpty()) {
            threadPerTask.onEntry("execute", (self, task) -> tasks.submitted(task));
            for (String task : List.of("AsyncSupply", "AsyncRun", "Completion")) {
                runs(hooks.in(PACKAGE + "CompletableFuture$" + task), "run", tasks);
            }
        }
    }

    private static void runs(Hooks.InClass task, String method, Tasks tasks) {
        task.onEntry(method, (self, none) -> tasks.startingNested(self))
                .onExit(method, (self, none) -> tasks.finished(self));
    }

    /**
     * A worker that is already running stays in the old code of {@code runWorker}, so the hooks are in what that calls. A task
     * is noted as it enters the queue, since another agent may wrap it before.
     */
    static void threadPool(Hooks hooks, String pool, String execute, Tasks tasks) {
        Accessor firstTask = hooks.in(pool + "$Worker").field("firstTask");
        Hooks.InClass type = hooks.in(pool);
        type.beforeCall(
                        type.members().contains(execute) ? execute : "execute",
                        "offer",
                        (self, task) -> tasks.submitted(task))
                .onEntry("addWorker", (self, task) -> tasks.submitted(task))
                .onEntry("reject", (self, task) -> tasks.rejected(task))
                .onEntry("runWorker", (self, worker) -> tasks.starting(firstTask.get(worker)))
                .onEntry("getTask", (self, none) -> tasks.idle())
                .onResult("getTask", (self, task) -> tasks.starting(task))
                .onEntry("processWorkerExit", (self, none) -> tasks.idle());
    }
}
