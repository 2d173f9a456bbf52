package io.dispatchery.core.executor;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.task.AsyncTask;
import io.dispatchery.api.task.CurrentTask;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.core.block.LostInput;
import io.dispatchery.core.control.Assignment;
import io.dispatchery.core.control.RunningAttempt;
import io.dispatchery.core.host.HeapReserve;
import io.dispatchery.core.output.AttemptOutput;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Outcome;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Runs one attempt, and reports exactly one outcome whatever happens. */
final class TaskRunner implements ExecutorBackend.Attempt, RunningAttempt {
    private final Assignment assignment;
    private final PreparedStage stage;
    private final Services services;
    private final SlotWaits waits;
    private final BiConsumer<TaskRunner, Outcome> report;
    private final AttemptMetrics metrics;
    private final AttemptContext context;
    private final AttemptThread thread;
    private final @Nullable AttemptOutput output;
    private boolean onBackend;
    private long startedAt;

    private @Nullable Run run;

    TaskRunner(
            Assignment assignment,
            PreparedStage stage,
            Services services,
            SlotWaits waits,
            boolean measure,
            BiConsumer<TaskRunner, Outcome> report) {
        this.assignment = assignment;
        this.stage = stage;
        this.services = services;
        this.waits = waits;
        this.report = report;
        this.thread = new AttemptThread(assignment);
        this.metrics = new AttemptMetrics(measure);
        this.context = new AttemptContext(assignment, stage, services, waits, metrics);
        this.output = services.output == null
                ? null
                : services.output.newAttempt(
                        assignment.jobId(), assignment.stage().stageId(), assignment.partition(), id());
    }

    void launch() {
        try {
            if (stage.slotless != null) {
                stage.slotless.execute(this);
            } else if (waits.tryTakeBackendThread()) {
                onBackend = true;
                services.backend.launch(this);
            } else {
                services.threads.execute(this);
            }
        } catch (Throwable e) {
            startedAt = System.nanoTime();
            services.threads.execute(() -> complete(null, e));
        }
    }

    @Override
    public long id() {
        return assignment.attemptId();
    }

    @Override
    public void run() {
        startedAt = System.nanoTime();
        Thread current = Thread.currentThread();
        ClassLoader loaderBefore = current.getContextClassLoader();
        current.setContextClassLoader(stage.code.classLoader());
        TaskContext contextBefore = CurrentTask.swap(context);
        AttemptOutput outputBefore = output == null ? null : output.enter();
        Outcome outcome;
        try {
            outcome = runTask();
        } finally {
            if (output != null) {
                output.leave(outputBefore);
            }
            CurrentTask.swap(contextBefore);
            current.setContextClassLoader(loaderBefore);
        }
        if (outcome != null) {
            report.accept(this, outcome);
        }
    }

    /** Returns null if the task goes on asynchronously. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes, and does not throw.
    private @Nullable Outcome runTask() {
        Run started = new Run();
        run = started;
        thread.enter(startedAt);
        metrics.threadStarted(assignment.receivedAt(), startedAt);
        Throwable failure = started.runAll();
        if (!started.reachedTask) {
            endInterrupts();
        }
        CompletableFuture<byte[]> later = started.later;
        if (later == null) {
            return conclude(started.result, failure);
        }
        if (failure != null) {
            later.cancel(true);
            return conclude(null, failure);
        }
        metrics.threadEnded(System.nanoTime());
        later.whenCompleteAsync(this::complete, stage.slotless == null ? services.threads : stage.slotless);
        return null;
    }

    /** What follows cleans up, so a kill must not break it off. */
    private void endInterrupts() {
        thread.leave();
        Thread.interrupted();
        // Another task may be filling the heap, and this one's end must still be reported.
        HeapReserve.awaitRoom();
    }

    /** The task's part of the attempt, inside the interceptors. */
    private final class Run extends Interception {
        boolean reachedTask;
        byte @Nullable [] result;

        @Nullable
        CompletableFuture<byte[]> later;

        Run() {
            super(services.interceptors.all(), context);
        }

        @Override
        void runTask() throws Throwable {
            reachedTask = true;
            Throwable failure = null;
            try {
                context.checkKilled();
                call(stage.task());
            } catch (Throwable e) {
                failure = e;
            }
            endInterrupts();
            failure = later == null ? context.runCompletions(failure) : failure;
            if (failure != null) {
                throw failure;
            }
        }

        private void call(Task task) throws Exception {
            context.begin();
            if (task instanceof AsyncTask async) {
                // A member of a gang may wait for its peers, which would otherwise wait for one of the few threads.
                CompletionStage<byte[]> outcome =
                        stage.slotless == null || assignment.gang().isEmpty()
                                ? async.start(context)
                                : stage.slotless.block(() -> async.start(context));
                CompletableFuture<byte[]> started =
                        requireNonNull(outcome, "the task started nothing").toCompletableFuture();
                context.onKill(() -> started.cancel(true));
                later = started;
            } else if (stage.slotless != null) {
                result = stage.slotless.block(() -> task.run(context));
            } else {
                result = task.run(context);
            }
        }
    }

    private void complete(byte @Nullable [] result, @Nullable Throwable failure) {
        Thread current = Thread.currentThread();
        ClassLoader loaderBefore = current.getContextClassLoader();
        current.setContextClassLoader(stage.code.classLoader());
        boolean wrapped = failure instanceof CompletionException && failure.getCause() != null;
        Outcome outcome = conclude(result, wrapped ? requireNonNull(failure).getCause() : failure);
        current.setContextClassLoader(loaderBefore);
        report.accept(this, outcome);
    }

    private Outcome conclude(byte @Nullable [] result, @Nullable Throwable thrown) {
        Throwable failure = context.runCompletions(thrown);
        Ending ending = null;
        try {
            if (failure == null && !context.isKilled() && context.lostInput() == null) {
                ending = context.succeed(requireNonNull(result, "the task returned null"));
            }
        } catch (Throwable e) {
            failure = e;
        }
        context.release();
        if (ending == null) {
            ending = endingWithout(failure);
        }
        if (run != null) {
            run.ended(ending instanceof Ending.Succeeded ? null : causeOf(ending, failure));
        }
        Thread.interrupted();
        if (output != null) {
            output.end();
            ending = ending instanceof Ending.Failed failed ? failed.withLastLines(output.lastLines()) : ending;
        }
        if (onBackend) {
            waits.returnBackendThread();
        }
        long runNanos = System.nanoTime() - startedAt;
        return new Outcome(id(), ending, runNanos, metrics.snapshot(runNanos, context.peakMemory()));
    }

    private Throwable causeOf(Ending ending, @Nullable Throwable failure) {
        if (ending instanceof Ending.Killed) {
            return new CancellationException("attempt " + id() + " was killed");
        }
        return failure != null ? failure : new IOException("attempt " + id() + " lost an input");
    }

    /** A kill or a lost input explains whatever else the task did or threw. */
    private Ending endingWithout(@Nullable Throwable failure) {
        LostInput lost = context.lostInput();
        if (context.isRecalled()) {
            return new Ending.Returned();
        }
        if (context.isKilled()) {
            return new Ending.Killed();
        }
        if (lost != null) {
            return new Ending.InputLost(lost);
        }
        return Failures.describe(requireNonNull(failure), context.failurePlace(), stage.code);
    }

    @Override
    public void kill() {
        if (!context.markKilled()) {
            return;
        }
        if (stage.slotless != null && !thread.isEntered()) {
            // It has yet to look at its flag, or waits with no thread, as thousands of others may.
            stage.slotless.execute(context::runKillActions);
            return;
        }
        services.threads.execute(() -> {
            if (onBackend) {
                services.backend.kill(this);
            } else {
                interrupt();
            }
            context.runKillActions();
        });
    }

    @Override
    public boolean recall() {
        boolean inTime = context.recall();
        if (inTime) {
            kill();
        }
        return inTime;
    }

    @Override
    public void interrupt() {
        thread.interrupt();
    }

    Assignment assignment() {
        return assignment;
    }

    AttemptContext context() {
        return context;
    }

    AttemptThread thread() {
        return thread;
    }

    @Override
    public Measurements measure() {
        return metrics.snapshotSoFar();
    }
}
