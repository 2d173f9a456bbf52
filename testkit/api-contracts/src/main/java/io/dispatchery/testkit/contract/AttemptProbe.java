package io.dispatchery.testkit.contract;

import io.dispatchery.api.executor.ExecutorBackend;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An attempt that notes an interrupt, and goes on regardless until the test lets it end. */
final class AttemptProbe implements ExecutorBackend.Attempt {
    final AtomicInteger runs = new AtomicInteger();
    final CompletableFuture<Thread> started = new CompletableFuture<>();
    final CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    private final long id;
    private final CountDownLatch mayEnd = new CountDownLatch(1);
    private volatile Runnable lastWords = () -> {};
    private @Nullable Thread thread;

    AttemptProbe(long id) {
        this.id = id;
    }

    AttemptProbe letEnd() {
        mayEnd.countDown();
        return this;
    }

    /** The action runs within {@link #run}, where core launches the attempt that takes over the slot. */
    AttemptProbe letEnd(Runnable action) {
        lastWords = action;
        return letEnd();
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public void run() {
        runs.incrementAndGet();
        setThread(Thread.currentThread());
        started.complete(Thread.currentThread());
        while (mayEnd.getCount() > 0) {
            try {
                mayEnd.await();
            } catch (InterruptedException e) {
                interrupted.complete(true);
            }
        }
        setThread(null);
        interrupted.complete(Thread.interrupted());
        try {
            lastWords.run();
            ended.complete(true);
        } catch (RuntimeException | Error e) {
            ended.completeExceptionally(e);
        }
    }

    @Override
    public synchronized void interrupt() {
        if (thread != null) {
            thread.interrupt();
        }
    }

    private synchronized void setThread(@Nullable Thread runner) {
        thread = runner;
    }
}
