package io.dispatchery.tests.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.event.Event.JobStarted;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.api.task.AsyncTask;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Kind;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** A job's properties, and the interceptors that add to them and wrap its attempts. */
class InterceptorTest {
    private static final JobOptions ONCE = JobOptions.defaults().tries(1);

    private final List<String> steps = new CopyOnWriteArrayList<>();
    private final BlockingQueue<Optional<Throwable>> outcomes = new LinkedBlockingQueue<>();

    private record Named(String name, Interceptor interceptor) implements Interceptor.Provider {
        @Override
        public Interceptor create(PluginContext context) {
            return interceptor;
        }
    }

    private record Policy(Set<Map<String, String>> seen) implements SchedulingPolicy.Provider {
        @Override
        public String name() {
            return "watching";
        }

        @Override
        public SchedulingPolicy create(PluginContext context) {
            return job -> {
                seen.add(job.properties());
                return 0;
            };
        }
    }

    @Test
    void tasksThePolicyAndListenersSeeAJobsProperties() throws Exception {
        Heard heard = new Heard();
        Policy policy = new Policy(ConcurrentHashMap.newKeySet());
        Map<String, String> properties = Map.of("request", "7", "user", "zoë");
        try (Dispatchery cluster =
                Processes.builder(1).plugin(policy).plugin(heard.provider()).start()) {
            Job<List<Object>> job = cluster.submit(
                    () -> List.of(
                            Processes.task().jobId(),
                            Map.copyOf(Processes.task().properties())),
                    ONCE.property("request", "7").property("user", "zoë"));

            assertThat(job.get()).containsExactly(job.id(), properties);
            assertThat(policy.seen()).containsExactly(properties);
            assertThat(heard.await(JobStarted.class, any -> true).properties()).isEqualTo(properties);
            assertThat(cluster.submit(() -> Processes.task().properties().size())
                            .get())
                    .isZero();
        }
    }

    @Test
    void propertiesPastTheLimitAreRefused() {
        JobSpec job = JobSpec.of(new Kind("any", context -> Kind.NOTHING).stage(1));

        assertThatThrownBy(() -> job.withProperty("model", "x".repeat(JobSpec.MAX_PROPERTY_CHARACTERS)))
                .hasMessageContainingAll("[model]", "broadcast large values");
    }

    @Test
    void submissionIsInterceptedOnTheCallersThreadAndKeepsItsStage() throws Exception {
        Interceptor capturing = new Interceptor() {
            @Override
            public JobSpec onSubmit(JobSpec job) {
                return job.name().equals("lost")
                        ? null
                        : job.name().equals("emptied")
                                ? job.firstPartitions(0)
                                : job.withProperty(
                                        "thread", Thread.currentThread().getName());
            }

            @Override
            public void intercept(TaskContext context, Attempt attempt) throws Exception {
                attempt.run();
            }
        };
        try (Dispatchery cluster = with(capturing).start()) {
            assertThat(cluster.submit(() -> Map.copyOf(Processes.task().properties()), ONCE.property("user", "own"))
                            .get())
                    .isEqualTo(Map.of("thread", Thread.currentThread().getName(), "user", "own"));
            assertThatThrownBy(
                            () -> cluster.submit(() -> 1, ONCE.name("emptied")).get())
                    .hasMessageContaining("may change only its options");
            assertThatThrownBy(() -> cluster.submit(() -> 1, ONCE.name("lost")).get())
                    .hasMessageContaining("may change only its options");
        }
    }

    @Test
    void firstInterceptorIsOutermostAndBothWrapTheTaskAndItsCompletions() throws Exception {
        Kind kind = new Kind("noting", context -> {
            context.onCompletion(() -> steps.add("completion"));
            steps.add("task");
            return Kind.NOTHING;
        });
        try (Dispatchery cluster = Dispatchery.builder()
                .plugin(new Named("outer", noting("outer")))
                .plugin(new Named("inner", noting("inner")))
                .plugin(kind)
                .start()) {
            cluster.driver().submit(JobSpec.of(kind.stage(1))).get();
        }

        assertThat(steps)
                .containsExactly(
                        "outer in",
                        "inner in",
                        "task",
                        "completion",
                        "inner out",
                        "outer out",
                        "inner end",
                        "outer end");
    }

    @Test
    void interceptorCannotHideAFailure() {
        try (Dispatchery cluster = with((context, attempt) -> {
                    try {
                        attempt.run();
                    } catch (IOException e) {
                        steps.add(e.getMessage());
                    }
                })
                .start()) {
            assertThatThrownBy(cluster.submit(InterceptorTest::fail, ONCE)::get).hasCauseInstanceOf(IOException.class);
            assertThat(steps).containsExactly("no disk");
        }
    }

    @Test
    void attemptThatIsNotRunOnceFailsTheJob() {
        try (Dispatchery cluster = with((context, attempt) -> {
                    for (int i = Integer.parseInt(context.properties().get("runs")); i > 0; i--) {
                        attempt.run();
                    }
                })
                .start()) {
            assertThatThrownBy(cluster.submit(() -> 1, ONCE.property("runs", "0"))::get)
                    .hasMessageContaining("returned without running its attempt");
            assertThatThrownBy(cluster.submit(() -> 1, ONCE.property("runs", "2"))::get)
                    .hasMessageContaining("must run its attempt once");
        }
    }

    @Test
    void interceptorThatThrowsAfterTheTaskFailsTheAttempt() {
        try (Dispatchery cluster = with((context, attempt) -> {
                    attempt.run();
                    fail();
                })
                .start()) {
            assertThatThrownBy(cluster.submit(() -> 1, ONCE)::get).hasMessageContaining("no disk");
        }
    }

    @Test
    void endOfAnAsynchronousAttemptIsItsOutcomeAndNotItsStart() throws Exception {
        BlockingQueue<CompletableFuture<byte[]>> started = new LinkedBlockingQueue<>();
        Kind kind = new Kind("later", (AsyncTask) context -> {
            CompletableFuture<byte[]> result = new CompletableFuture<>();
            started.add(result);
            return result;
        });
        try (Dispatchery cluster = with(noting("only")).plugin(kind).start()) {
            JobHandle job = cluster.driver().submit(JobSpec.of(kind.stage(1)));
            IOException failure = new IOException("no answer");
            started.take().completeExceptionally(failure);
            assertThat(outcomes.take()).containsSame(failure);

            started.take().complete(Kind.NOTHING);
            job.get();
            assertThat(outcomes).containsExactly(Optional.empty());
        }
    }

    @Test
    void killedAttemptEndsAsCancelled() throws Exception {
        CountDownLatch running = new CountDownLatch(1);
        Kind kind = new Kind("endless", context -> {
            running.countDown();
            return new CompletableFuture<byte[]>().get();
        });
        try (Dispatchery cluster = with(noting("only")).plugin(kind).start()) {
            JobHandle job = cluster.driver().submit(JobSpec.of(kind.stage(1)));
            running.await();
            job.cancel(true);

            assertThat(outcomes.take()).containsInstanceOf(CancellationException.class);
        }
    }

    private static Dispatchery.Builder with(Interceptor interceptor) {
        return Dispatchery.builder().plugin(new Named("tested", interceptor));
    }

    private Interceptor noting(String name) {
        return (context, attempt) -> {
            attempt.onEnd(failure -> {
                steps.add(name + " end");
                outcomes.add(Optional.ofNullable(failure));
            });
            steps.add(name + " in");
            attempt.run();
            steps.add(name + " out");
        };
    }

    private static int fail() throws IOException {
        throw new IOException("no disk");
    }
}
