package io.dispatchery.testkit.contract;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.task.AsyncTask;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.core.driver.DriverRuntime;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A real driver and executor in this JVM, with a watcher between them and one task kind. */
final class TaskRig implements AutoCloseable {
    /** How the attempts of a stage meet its prepared task. */
    enum Mode {
        /** They share it, as they do outside tests. */
        SHARED,
        /** They share it, and the first two start at the same moment. */
        TOGETHER,
        /** Each has a task of its own, as if it ran on an executor of its own. */
        APART,
        /** Each partition's first attempt does all its work, and is then thrown away. */
        TWICE
    }

    final AtomicInteger started = new AtomicInteger();
    final AtomicInteger running = new AtomicInteger();
    final AtomicInteger unreleased = new AtomicInteger();
    final DriverRuntime driver;

    volatile Mode mode = Mode.SHARED;

    /** What tasks are prepared from in place of their stage's payload. */
    volatile byte @Nullable [] substitute;

    /** @param scratch the scratch directory that the kind's tasks are prepared with */
    TaskRig(Task.Provider kind, Map<String, String> settings, Path scratch) {
        driver = DriverRuntime.start(
                settings,
                List.of(new Watcher(kind, scratch), new OutputDigests(), new GivenRecords()),
                Thread.currentThread().getContextClassLoader());
    }

    @Override
    public void close() {
        driver.close();
    }

    private final class Watcher implements Task.Provider {
        private final Task.Provider kind;
        private final Path scratch;

        Watcher(Task.Provider kind, Path scratch) {
            this.kind = kind;
            this.scratch = scratch;
        }

        @Override
        public String name() {
            return kind.name();
        }

        @Override
        public List<Setting<?>> settings() {
            return kind.settings();
        }

        @Override
        public List<String> endpoints() {
            return kind.endpoints();
        }

        @Override
        public List<String> javaOptions() {
            return kind.javaOptions();
        }

        @Override
        public Task prepare(byte[] given, Task.Context real) throws Exception {
            byte[] other = substitute;
            byte[] payload = other == null ? given : other;
            Host host = new Host(real.applicationId(), real.settings(), real.classLoader(), scratch, real.serializer());
            if (mode != Mode.APART) {
                return new Watched(kind.prepare(payload, host));
            }
            return (AsyncTask) context -> {
                Watched own = new Watched(kind.prepare(payload, host));
                context.onCompletion(own::release);
                return own.start(context);
            };
        }
    }

    private record Host(
            String applicationId,
            Settings settings,
            ClassLoader classLoader,
            Path scratchDirectory,
            Serializer serializer)
            implements Task.Context {}

    private final class Watched implements AsyncTask {
        private final Task task;
        private final CountDownLatch firstTwo = new CountDownLatch(2);

        Watched(Task task) {
            this.task = task;
            unreleased.incrementAndGet();
        }

        @Override
        public CompletionStage<byte[]> start(TaskContext context) throws Exception {
            running.incrementAndGet();
            context.onCompletion(running::decrementAndGet);
            started.incrementAndGet();
            if (mode == Mode.TOGETHER) {
                firstTwo.countDown();
                // There may be no room for a second attempt, so the first does not insist.
                boolean unused = firstTwo.await(1, SECONDS);
            }
            CompletionStage<byte[]> result =
                    task instanceof AsyncTask async ? async.start(context) : completedFuture(task.run(context));
            if (mode == Mode.TWICE && context.attemptNumber() == 0) {
                return result.thenApply(thrownAway -> {
                    throw new IllegalStateException("the suite throws this attempt away");
                });
            }
            return result;
        }

        @Override
        public void release() {
            try {
                task.release();
            } finally {
                unreleased.decrementAndGet();
            }
        }
    }
}
