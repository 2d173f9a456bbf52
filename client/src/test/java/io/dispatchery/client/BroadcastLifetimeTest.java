package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** A closed broadcast stays for as long as a running job or a cached dataset needs it, and no longer. */
class BroadcastLifetimeTest extends OnLocalCluster {
    private static final CountDownLatch CLOSED = new CountDownLatch(1);
    private static final Queue<Thread> RELEASERS = new ConcurrentLinkedQueue<>();

    private void assertFreed(Broadcast<?> broadcast) {
        assertThatThrownBy(cluster.submit(broadcast::value)::get).hasMessageContainingAll("broadcast", "was closed");
    }

    @Test
    void runningJobKeepsIt() throws Exception {
        Broadcast<String> word = cluster.broadcast("kept");
        Job<String> job = cluster.submit(() -> {
            CLOSED.await();
            return word.value();
        });
        word.close();
        CLOSED.countDown();

        assertThat(job.get()).isEqualTo("kept");
        assertFreed(word);
    }

    @Test
    void valuesThatAreReleasedTogetherShareThreads() throws Exception {
        List<ExecutorLocal<Integer>> resources = new ArrayList<>();
        try (Dispatchery own = Dispatchery.builder().start()) {
            for (int i = 0; i < 2000; i++) {
                resources.add(own.executorLocal(() -> 1, resource -> RELEASERS.add(Thread.currentThread())));
            }
            own.submit(() -> resources.stream().mapToInt(ExecutorLocal::get).sum())
                    .get();
        }

        assertThat(RELEASERS.size()).isEqualTo(resources.size());
        assertThat(Set.copyOf(RELEASERS).size()).isLessThan(resources.size() / 2);
    }

    @Test
    void jobThatIsCancelledLetsGoOfIt() {
        Broadcast<String> word = cluster.broadcast("unread");
        Job<String> job = cluster.submit(word::value, JobOptions.defaults().resource("gpu", 1));
        word.close();
        job.cancel();

        assertFreed(word);
    }

    @Test
    void cacheKeepsWhatItsWholeLineageReadsAndNothingElse() {
        Broadcast<Long> step = cluster.broadcast(5L);
        Broadcast<Long> unrelated = cluster.broadcast(6L);
        Dataset<Long> first = cluster.range(2, 1).map(n -> n + step.value()).cache();
        Dataset<Long> second = first.repartition(1).cache();
        step.close();
        unrelated.close();
        first.uncache();

        assertFreed(unrelated);
        assertThat(second.collect()).containsExactlyInAnyOrder(5L, 6L);
        second.uncache();
        assertFreed(step);
    }

    private record Nest(Object inner) implements Serializable {
        static Object of(Object core, int depth) {
            return depth == 0 ? core : new Nest(of(core, depth - 1));
        }

        static Object open(Object value) {
            return value instanceof Nest nest ? open(nest.inner) : ((Broadcast<?>) value).value();
        }
    }

    @Test
    void handleCountsInRecordsInAnotherBroadcastAndDeepInAFunction() {
        Dataset<String> cached;
        try (Broadcast<String> inRecord = cluster.broadcast("a");
                Broadcast<String> inner = cluster.broadcast("b");
                Broadcast<Broadcast<String>> outer = cluster.broadcast(inner);
                Broadcast<String> deep = cluster.broadcast("c")) {
            Object nest = Nest.of(deep, 300);
            cached = cluster.parallelize(List.of(inRecord))
                    .map(handle -> handle.value() + outer.value().value() + Nest.open(nest))
                    .cache();
        }

        assertThat(cached.collect()).containsExactly("abc");
    }
}
