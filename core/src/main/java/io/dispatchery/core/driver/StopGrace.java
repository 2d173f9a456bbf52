package io.dispatchery.core.driver;

import io.dispatchery.core.host.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The time that executors get to end by themselves, once asked to, before their backend uses force. Thread-safe. */
final class StopGrace {
    private final Threads threads;

    /** The executors that the backend was given and has not reported as ended, unless they are in their grace. */
    private final Set<String> running = new HashSet<>();

    private final Map<String, CompletableFuture<Void>> graces = new HashMap<>();

    StopGrace(Threads threads) {
        this.threads = threads;
    }

    synchronized void started(String executorId) {
        running.add(executorId);
    }

    /** An executor gets only one grace, and none if the backend will not report its end. */
    synchronized void allow(String executorId, Duration time) {
        if (running.remove(executorId)) {
            graces.put(executorId, new CompletableFuture<>());
            threads.after(TimeUnit.NANOSECONDS.convert(time), () -> over(executorId));
        }
    }

    /** The executor has ended, or has had its time. */
    void over(String executorId) {
        CompletableFuture<Void> grace;
        synchronized (this) {
            running.remove(executorId);
            grace = graces.remove(executorId);
        }
        if (grace != null) {
            grace.complete(null);
        }
    }

    /** Runs the step when the executor's grace is over, or at once if it has none. The step must not block. */
    synchronized void afterGrace(String executorId, Runnable step) {
        running.remove(executorId);
        CompletableFuture<Void> grace = graces.get(executorId);
        if (grace == null) {
            step.run();
        } else {
            var unused = grace.thenRun(step);
        }
    }

    void awaitAll() {
        List<CompletableFuture<Void>> open;
        synchronized (this) {
            open = List.copyOf(graces.values());
        }
        open.forEach(CompletableFuture::join);
    }
}
