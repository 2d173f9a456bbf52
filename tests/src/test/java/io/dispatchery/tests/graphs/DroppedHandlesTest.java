package io.dispatchery.tests.graphs;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Accumulator;
import io.dispatchery.client.Actor;
import io.dispatchery.client.Broadcast;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.ExecutorLocal;
import io.dispatchery.client.Job;
import io.dispatchery.client.Ref;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Processes;
import java.io.File;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Broadcasts, caches and accumulators whose handles are dropped are freed, and never too early. */
class DroppedHandlesTest {
    private static final AtomicInteger RUNS = new AtomicInteger();
    private static final AtomicInteger CLOSED = new AtomicInteger();

    @TempDir
    private Path directory;

    private final AtomicReference<JobSpec> collecting = new AtomicReference<>();

    @AutoClose
    private final Dispatchery cluster =
            Dispatchery.builder().cores(2).plugin(new Recording()).start();

    private final class Recording implements Interceptor.Provider, Interceptor {
        @Override
        public String name() {
            return "recording";
        }

        @Override
        public Interceptor create(PluginContext context) {
            return this;
        }

        @Override
        public JobSpec onSubmit(JobSpec job) {
            if (job.name().endsWith("collect")) {
                collecting.set(job);
            }
            return job;
        }

        @Override
        public void intercept(TaskContext context, Attempt attempt) throws Exception {
            attempt.run();
        }
    }

    @BeforeEach
    void countAnew() {
        RUNS.set(0);
    }

    private static void collectUntil(BooleanSupplier condition, String what) throws InterruptedException {
        Await.until(
                () -> {
                    System.gc();
                    return condition.getAsBoolean();
                },
                what);
    }

    /** Returns once what was unreachable before has been freed, since two later resources have, one after the other. */
    private void collect() throws Exception {
        for (int round = 0; round < 2; round++) {
            int before = CLOSED.get();
            cluster.submit(cluster.executorLocal(() -> "resource", resource -> CLOSED.incrementAndGet())::get)
                    .get();
            collectUntil(() -> CLOSED.get() > before, "the closing of a dropped resource");
        }
    }

    private SerializableFunction<Object, String> reading(String word) {
        Broadcast<String> broadcast = cluster.broadcast(word);
        return any -> broadcast.value();
    }

    private static <T> SerializableCallable<T> after(Gate gate, SerializableFunction<Object, T> function) {
        return () -> {
            gate.await();
            return function.apply("");
        };
    }

    private Dataset<Integer> cachedRuns() {
        return cluster.range(1, 1).map(n -> RUNS.incrementAndGet()).cache();
    }

    @Test
    void datasetsKeepTheBroadcastsOfTheirFunctionsAndRecords() throws Exception {
        Dataset<String> unplanned = cluster.range(1, 1).map(reading("function"));
        Dataset<Broadcast<String>> records = cluster.parallelize(List.of(cluster.broadcast("record")));
        Broadcast<Broadcast<String>> outer = cluster.broadcast(cluster.broadcast("inner"));
        Dataset<String> staged =
                cluster.dataset(cluster.range(1, 1).map(reading("stage")).toStage(), String.class);

        collect();

        assertThat(unplanned.collect()).containsExactly("function");
        assertThat(records.map(Broadcast::value).collect()).containsExactly("record");
        assertThat(cluster.submit(() -> outer.value().value()).get()).isEqualTo("inner");
        assertThat(staged.collect()).containsExactly("stage");
    }

    @Test
    void jobsAndRefsThatHaveYetToReadABroadcastKeepIt() throws Exception {
        Gate gate = Gate.in(directory, "gate");
        Job<String> running = cluster.submit(after(gate, reading("job")));
        Ref<String> waiting = cluster.compute(running.toRef(), reading("ref"));

        collect();
        gate.open();

        assertThat(running.get()).isEqualTo("job");
        assertThat(waiting.get()).isEqualTo("ref");
    }

    @Test
    void taskThatRunsOnAfterAGentleCancelKeepsItsBroadcast() throws Exception {
        Gate started = Gate.in(directory, "started");
        Gate gate = Gate.in(directory, "gate");
        Gate read = Gate.in(directory, "read");
        try (Broadcast<Gate> broadcast = cluster.broadcast(read)) {
            Job<Boolean> job = cluster.submit(() -> {
                started.open();
                gate.await();
                return broadcast.value().open();
            });
            started.await();
            job.cancel(false);
        }

        collect();
        gate.open();

        read.await();
    }

    @Test
    @SuppressWarnings("unchecked") // The bytes are those of such a handle.
    void handleThatTheHostEncodedItselfStays() throws Exception {
        Serializer serializer = cluster.driver().serializer();
        byte[] payload = serializer.serialize(cluster.broadcast("host"));

        collect();

        assertThat(cluster.submit(((Broadcast<String>) serializer.deserialize(payload))::value)
                        .get())
                .isEqualTo("host");
    }

    private SerializableCallable<Broadcast<String>> givingHandle(String word) {
        Broadcast<String> broadcast = cluster.broadcast(word);
        return () -> broadcast;
    }

    private void addHandle(Accumulator<Broadcast<String>, List<Broadcast<String>>> handles) throws Exception {
        Broadcast<String> broadcast = cluster.broadcast("accumulator");
        cluster.range(1, 1).foreach(n -> handles.add(broadcast));
    }

    @Test
    void handleThatATaskWroteOutStays() throws Exception {
        Broadcast<String> returned = cluster.submit(givingHandle("result")).get();
        Ref<Broadcast<String>> inRef = cluster.compute(givingHandle("ref"));
        Dataset<Broadcast<String>> saved =
                cluster.parallelize(List.of(cluster.broadcast("checkpoint"))).checkpoint();
        Accumulator<Broadcast<String>, List<Broadcast<String>>> handles = cluster.accumulator(
                "handles",
                ArrayList::new,
                (all, one) -> {
                    all.add(one);
                    return all;
                },
                (all, more) -> {
                    all.addAll(more);
                    return all;
                });
        addHandle(handles);
        Await.until(inRef::isDone, "the ref");

        collect();

        assertThat(cluster.submit(returned::value).get()).isEqualTo("result");
        assertThat(cluster.compute(inRef, Broadcast::value).get()).isEqualTo("ref");
        assertThat(saved.map(Broadcast::value).collect()).containsExactly("checkpoint");
        assertThat(cluster.submit(handles.value().get(0)::value).get()).isEqualTo("accumulator");
    }

    private void giveHandle(Actor<List<Broadcast<String>>> actor) throws Exception {
        Broadcast<String> broadcast = cluster.broadcast("state");
        actor.call(handles -> handles.add(broadcast)).get();
    }

    @Test
    void handleThatAnActorWasGivenStays() throws Exception {
        try (Actor<List<Broadcast<String>>> actor = cluster.actor(() -> new ArrayList<>())) {
            giveHandle(actor);

            collect();

            assertThat(actor.call(handles -> handles.get(0).value()).get()).isEqualTo("state");
        }
    }

    @Test
    void resourceStaysOpenWhileItsHandleIsReachable() throws Exception {
        ExecutorLocal<Integer> resource = cluster.executorLocal(() -> RUNS.incrementAndGet());
        cluster.submit(resource::get).get();

        collect();

        assertThat(cluster.submit(resource::get).get()).isEqualTo(1);
    }

    @Test
    void derivedDatasetAndStageKeepTheirCaches() throws Exception {
        Dataset<Integer> derived = cachedRuns().map(n -> n);
        Dataset<Integer> staged = cluster.dataset(cachedRuns().toStage(), Integer.class);
        assertThat(derived.count() + staged.count()).isEqualTo(2);

        collect();

        assertThat(derived.collect()).containsExactly(1);
        assertThat(staged.collect()).containsExactly(2);
    }

    private Job<List<Integer>> readFilledCacheAfter(Gate gate) {
        Dataset<Integer> cached = cachedRuns();
        cached.count();
        Dataset<Integer> slow = cluster.range(1, 1).map(n -> {
            gate.await();
            return 0;
        });
        return slow.union(cached).takeAsync(2);
    }

    @Test
    void actionKeepsTheCacheThatItHasYetToRead() throws Exception {
        Gate gate = Gate.in(directory, "gate");
        Job<List<Integer>> job = readFilledCacheAfter(gate);

        collect();
        gate.open();

        assertThat(job.get()).containsExactly(0, 1);
    }

    /** Compiled code may let go of a dataset once its action has planned. Only the plan is left here, too. */
    @Test
    void planOfAnActionKeepsItsCacheAndItsBroadcast() throws Exception {
        cachedRuns().map(reading("word")).collect();

        collect();
        cluster.driver().submit(collecting.get()).get();

        assertThat(RUNS).hasValue(1);
    }

    @Test
    void droppedAccumulatorLeavesTheHeap() throws Exception {
        WeakReference<long[]> total = addToDroppedAccumulator();

        collectUntil(() -> total.refersTo(null), "the accumulator's end");
    }

    private WeakReference<long[]> addToDroppedAccumulator() {
        long[] held = {1};
        Accumulator<Long, Long> sum = cluster.accumulator("sum", () -> 0L, Long::sum, (a, b) -> a + held[0] * b);
        cluster.range(4, 2).foreach(sum::add);
        assertThat(sum.value()).isEqualTo(6);
        return new WeakReference<>(held);
    }

    private static long bytesIn(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Arrays.stream(children).mapToLong(DroppedHandlesTest::bytesIn).sum();
    }

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return bytes;
    }

    /** Nothing here asks for a collection, and the driver has little garbage of its own. */
    @Test
    @Tag("large")
    void loopsOfDroppedBroadcastsAndCachesFitASmallExecutor() throws Exception {
        try (Dispatchery small = Processes.builder(1)
                .set("executor.memory", "128m")
                .set("scratch.dir", directory.toString())
                .start()) {
            byte[] value = noise(2 << 20);
            for (int round = 0; round < 200; round++) {
                Broadcast<byte[]> broadcast = small.broadcast(value);
                assertThat(small.submit(() -> broadcast.value().length).get()).isEqualTo(value.length);
            }
            Dataset<byte[]> latest = small.range(1, 1).map(n -> noise(4 << 20));

            for (int round = 0; round < 200; round++) {
                latest = latest.map(bytes -> bytes).cache();
                assertThat(latest.count()).isEqualTo(1);
            }
            Await.until(() -> bytesIn(directory.toFile()) < 200 << 20, "most of 800 MiB to leave the disk");
        }
    }
}
