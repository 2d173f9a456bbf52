package io.dispatchery.tests.life;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event.AttemptEnded;
import io.dispatchery.api.event.Event.AttemptLaunched;
import io.dispatchery.api.event.Event.ExecutorReported;
import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.task.Task;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Kind;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.mockito.InOrder;

/** What an attempt sees on its executor, and that it always ends with one status. */
class AttemptTest {
    private final Heard heard = new Heard();

    private Dispatchery start(Plugin... plugins) {
        Dispatchery.Builder builder = Dispatchery.builder().cores(1).plugin(heard.provider());
        Stream.of(plugins).forEach(builder::plugin);
        return builder.start();
    }

    @Test
    void taskIsPreparedOncePerStageAndReleasedAfterItsLastAttempt() throws Exception {
        Task task = mock(Task.class);
        when(task.run(any())).thenReturn(Kind.NOTHING);
        Task.Provider kind = mock(Task.Provider.class);
        when(kind.name()).thenReturn("mocked");
        when(kind.prepare(any(), any())).thenReturn(task);

        try (Dispatchery cluster = start(kind)) {
            cluster.driver()
                    .submit(JobSpec.of(Stage.of("mocked", Kind.NOTHING, 5)))
                    .get();

            verify(task, timeout(Await.PATIENCE.toMillis())).release();
            verify(kind).prepare(any(), any());
        }
    }

    @Test
    void completionsRunLastFirstAlsoAfterAFailureAndOneThatThrowsFailsTheAttempt() throws Exception {
        AutoCloseable first = mock(AutoCloseable.class);
        AutoCloseable last = mock(AutoCloseable.class);
        Kind kind = new Kind("closing", context -> {
            context.onCompletion(first);
            context.onCompletion(() -> {
                if (context.attemptNumber() == 1) {
                    throw new IOException("cannot flush");
                }
            });
            context.onCompletion(last);
            if (context.attemptNumber() == 0) {
                throw new IllegalStateException("the task");
            }
            return Kind.NOTHING;
        });
        try (Dispatchery cluster = start(kind)) {
            cluster.driver().submit(JobSpec.of(kind.stage(1))).get();
        }

        InOrder order = inOrder(first, last);
        for (int attempt = 0; attempt < 3; attempt++) {
            order.verify(last).close();
            order.verify(first).close();
        }
        assertThat(heard.attempts(AttemptStatus.FAILED))
                .extracting(AttemptEnded::reason)
                .containsExactly("java.lang.IllegalStateException: the task", "java.io.IOException: cannot flush");
    }

    @Test
    void killActionsRunEvenIfTheInterruptEndsTheAttemptFirst() throws Exception {
        CountDownLatch running = new CountDownLatch(1);
        AtomicBoolean acted = new AtomicBoolean();
        ExecutorBackend.Provider provider = mock(ExecutorBackend.Provider.class);
        when(provider.name()).thenReturn("joining");
        when(provider.create(any())).thenReturn(new ExecutorBackend() {
            private volatile Thread thread;

            @Override
            public int capacity() {
                return 1;
            }

            @Override
            public void launch(Attempt attempt) {
                thread = new Thread(attempt);
                thread.start();
            }

            @Override
            public void kill(Attempt attempt) {
                for (attempt.interrupt(); thread.isAlive(); ) {
                    Thread.onSpinWait();
                }
            }

            @Override
            public void close() {}
        });
        Kind kind = new Kind("waiting", context -> {
            context.onKill(() -> acted.set(true));
            running.countDown();
            return new LinkedBlockingQueue<byte[]>().take();
        });

        try (Dispatchery cluster = start(provider, kind)) {
            JobHandle job = cluster.driver().submit(JobSpec.of(kind.stage(1)));
            running.await();
            job.cancel(true);

            heard.await(AttemptEnded.class, end -> end.status() == AttemptStatus.KILLED);
            assertThat(acted).isTrue();
        }
    }

    @Test
    void killBeforeTheStartStillTakesEffect() throws Exception {
        BlockingQueue<Runnable> held = new LinkedBlockingQueue<>();
        CountDownLatch killed = new CountDownLatch(1);
        ExecutorBackend holding = new ExecutorBackend() {
            @Override
            public int capacity() {
                return 1;
            }

            @Override
            public void launch(Attempt attempt) {
                held.add(attempt);
            }

            @Override
            public void kill(Attempt attempt) {
                killed.countDown();
            }

            @Override
            public void close() {}
        };
        ExecutorBackend.Provider provider = mock(ExecutorBackend.Provider.class);
        when(provider.name()).thenReturn("holding");
        when(provider.create(any())).thenReturn(holding);
        AtomicBoolean ran = new AtomicBoolean();
        Kind kind = new Kind("marking", context -> {
            ran.set(true);
            return Kind.NOTHING;
        });

        try (Dispatchery cluster = start(provider, kind)) {
            JobHandle job = cluster.driver().submit(JobSpec.of(kind.stage(1)));
            Runnable attempt = held.take();
            job.cancel(true);
            killed.await();
            attempt.run();

            heard.await(AttemptEnded.class, end -> end.status() == AttemptStatus.KILLED);
            assertThat(ran).isFalse();
        }
    }

    @Test
    void aThousandQuickCancellationsEachEndKilledAndLeaveTheSlotClean() throws Exception {
        try (Dispatchery cluster = start()) {
            cluster.awaitExecutors(1, Await.PATIENCE);
            Random random = new Random(1);
            for (int i = 0; i < 1_000; i++) {
                Job<Object> job = cluster.submit(() -> {
                    try {
                        new CountDownLatch(1).await();
                        return null;
                    } catch (InterruptedException e) {
                        throw new IOException("wrapped", e);
                    }
                });
                TimeUnit.MICROSECONDS.sleep(random.nextBoolean() ? 0 : 500);
                assertThat(job.cancel()).isTrue();
            }
            assertThat(cluster.submit(() -> Thread.currentThread().isInterrupted())
                            .get())
                    .isFalse();
        }
        assertThat(heard.attempts(AttemptStatus.FAILED)).isEmpty();
        assertThat(heard.all(AttemptEnded.class)).hasSameSizeAs(heard.all(AttemptLaunched.class));
    }

    @Test
    void backendThatThrowsAnErrorAtALaunchCostsOneRetryAndNoSlot() throws Exception {
        AtomicBoolean thrown = new AtomicBoolean();
        Executor once = work -> {
            if (!thrown.getAndSet(true)) {
                throw new OutOfMemoryError("unable to create a thread");
            }
            new Thread(work).start();
        };
        try (Dispatchery cluster = start(ExecutorBackend.lending(once))) {
            assertThat(cluster.submit(() -> Processes.task().attemptNumber()).get())
                    .isEqualTo(1);
            assertThat(cluster.range(10, 10).count()).isEqualTo(10);
        }
    }

    @Test
    void hostileExceptionsFailTheJobWithTheirClassAndBoundedText() throws Exception {
        try (Dispatchery cluster = start()) {
            for (String trick : List.of("thread", "message", "cycle", "huge")) {
                Throwable failure = catchThrowable(() -> cluster.range(1, 1).foreach(i -> {
                    throw new Hostile(trick);
                }));

                assertThat(failure).isInstanceOf(JobFailedException.class);
                assertThat(failure.getMessage()).contains("Hostile").hasSizeLessThan(10_000);
            }
            assertThat(cluster.range(3, 3).count()).isEqualTo(3);
        }
    }

    @Test
    void resultThatCannotTravelFailsTheJobAndNamesItsClass() {
        try (Dispatchery cluster = start()) {
            assertThatThrownBy(() -> cluster.submit(Thread::currentThread).get())
                    .hasMessageContaining("java.lang.Thread");
        }
    }

    @Test
    void heartbeatsCarryTheMetricsOfRunningAttemptsAndTheEndHasThemAll() throws Exception {
        CountDownLatch reported = new CountDownLatch(1);
        Kind kind = new Kind("counting", context -> {
            context.metrics().add("widgets", 3);
            context.output().segment(0).write(new byte[100]);
            reported.await();
            return Kind.NOTHING;
        });
        try (Dispatchery cluster = Dispatchery.builder()
                .set("heartbeat.interval", "20ms")
                .plugin(kind)
                .plugin(heard.provider())
                .start()) {
            JobHandle job = cluster.driver().submit(JobSpec.of(kind.stage(1)));
            heard.await(
                    ExecutorReported.class,
                    beat -> beat.attempts().values().stream()
                            .anyMatch(now -> now.custom().equals(Map.of("widgets", 3L))));
            reported.countDown();
            job.get();
        }
        Measurements metrics = heard.attempts(AttemptStatus.SUCCEEDED).get(0).metrics();
        assertThat(metrics.get(Metric.BYTES_OUT)).isGreaterThanOrEqualTo(100);
        assertThat(metrics.standard()).containsKeys(Metric.RUN_NANOS, Metric.CPU_NANOS, Metric.QUEUE_NANOS);
    }

    @SuppressWarnings({"UnusedVariable", "UnsynchronizedOverridesSynchronized"}) // It is badly made on purpose.
    private static final class Hostile extends Exception {
        private final String trick;
        final Thread thread;

        Hostile(String trick) {
            this.trick = trick;
            this.thread = trick.equals("thread") ? Thread.currentThread() : null;
        }

        @Override
        public String getMessage() {
            if (trick.equals("message")) {
                throw new IllegalStateException();
            }
            return trick.equals("huge") ? "x".repeat(20_000_000) : trick;
        }

        @Override
        public Throwable getCause() {
            return trick.equals("cycle") ? new Hostile("cycle") : null;
        }
    }
}
