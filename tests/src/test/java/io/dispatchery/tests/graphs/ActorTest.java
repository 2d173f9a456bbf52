package io.dispatchery.tests.graphs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.AttemptTimeoutException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Actor;
import io.dispatchery.client.Broadcast;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.LongAccumulator;
import io.dispatchery.client.Ref;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Actors while no executor is lost. */
@SuppressWarnings("FutureReturnValueIgnored") // A call runs whether or not its ref is kept.
class ActorTest {
    private static final int LARGE = 100_000;

    @TempDir
    Path directory;

    @AutoClose
    private final Dispatchery cluster =
            Dispatchery.builder().executors(2).cores(1).set("result.max", "1m").start();

    /** It is not serializable, and opens the gate when it is closed. */
    static final class Journal implements AutoCloseable {
        final List<Object> entries = new ArrayList<>();
        private final Gate closed;

        Journal(Gate closed) {
            this.closed = closed;
        }

        int add(Object entry) {
            entries.add(entry);
            return entries.size();
        }

        @Override
        public void close() throws IOException {
            assertThat(closed.open()).isTrue();
        }
    }

    private Gate gate(String name) {
        return Gate.in(directory, name);
    }

    private Actor<Journal> journal(JobOptions options) {
        Gate closed = gate("closed");
        return cluster.actor(() -> new Journal(closed), options.name("journal"));
    }

    private Actor<Journal> journal() {
        return journal(JobOptions.defaults());
    }

    /** All kinds of entry share one function, so that its slow and failing calls travel with its brief ones. */
    private static Ref<Integer> add(Actor<Journal> actor, Object entry) {
        return actor.call(journal -> {
            if (entry instanceof Gate gate) {
                new Gate(gate.path() + "-reached").open();
                gate.await();
            } else if (entry instanceof Exception failure) {
                throw failure;
            }
            return journal.add(entry instanceof Gate ? "gate" : entry);
        });
    }

    /** Holds the actor in a call until the returned gate opens, so that the next calls go in one batch. */
    private Gate hold(Actor<Journal> actor) throws Exception {
        for (int i = 0; i < 20; i++) {
            add(actor, i).get();
        }
        Gate held = gate("held");
        actor.call(journal -> {
            held.await();
            journal.entries.clear();
            return null;
        });
        return held;
    }

    private static List<Object> entriesOf(Actor<Journal> actor) throws Exception {
        return actor.call(journal -> journal.entries).get();
    }

    @Test
    void callsRunInOrderAndEachResultIsAsItsCallLeftIt() throws Exception {
        Actor<Journal> actor = journal();
        Ref<List<Object>> before = actor.call(journal -> journal.entries);
        List<Ref<Integer>> sizes =
                IntStream.range(0, 5_000).mapToObj(i -> add(actor, i)).toList();

        assertThat(cluster.compute(sizes, all -> all).get())
                .isEqualTo(IntStream.rangeClosed(1, 5_000).boxed().toList());
        assertThat(before.get()).isEmpty();
    }

    @Test
    void resultDoesNotWaitForALaterSlowCallAndACallBehindThatCanBeCancelled() throws Exception {
        Actor<Journal> actor = journal();
        Gate held = hold(actor);
        Ref<Integer> brief = add(actor, "brief");
        add(actor, gate("slow"));
        Ref<Integer> skipped = add(actor, "skipped");
        Ref<Integer> last = add(actor, "last");
        held.open();

        assertThat(brief.get()).isEqualTo(1);
        assertThat(last.explain()).startsWith("waiting for earlier calls of the actor \"journal\"");
        assertThat(skipped.cancel(false)).isTrue();
        gate("slow").open();
        assertThat(entriesOf(actor)).containsExactly("brief", "gate", "last");
    }

    @Test
    void callThatThrowsOrReturnsTooMuchFailsAloneAndOnce() throws Exception {
        Actor<Journal> actor = journal();
        Gate held = hold(actor);
        Ref<Integer> first = add(actor, "first");
        Ref<Integer> thrown = add(actor, new IOException("no space"));
        Ref<Integer> second = add(actor, "second");
        Ref<byte[]> huge = actor.call(journal -> new byte[journal.add("huge") << 20]);
        held.open();

        assertThatThrownBy(thrown::get).cause().isInstanceOf(IOException.class).hasMessage("no space");
        assertThatThrownBy(huge::get).hasMessageContaining("result.max");
        assertThat(first.get() + second.get()).isEqualTo(3);
        assertThat(entriesOf(actor)).containsExactly("first", "second", "huge");
    }

    @Test
    void callKeepsItsPlaceWhileItWaitsForItsArgument() throws Exception {
        Actor<Journal> actor = journal();
        Gate gate = gate("argument");
        try (Ref<int[]> large = cluster.compute(() -> {
            gate.await();
            return new int[LARGE];
        })) {
            actor.call(large, (journal, numbers) -> journal.add(++numbers[0]));
            actor.call(large, (journal, numbers) -> journal.add(++numbers[0]));
        }
        Ref<Integer> failed = actor.call(cluster.compute(() -> Integer.parseInt("x")), Journal::add);
        actor.call(add(actor, "plain"), Journal::add);
        gate.open();

        assertThat(entriesOf(actor)).containsExactly(1, 1, "plain", 3);
        assertThatThrownBy(failed::get).hasCauseInstanceOf(NumberFormatException.class);
    }

    @Test
    void largeResultIsAnArgumentLikeAnyOther() throws Exception {
        Actor<Journal> actor = journal();
        Ref<String> text = actor.call(journal -> "x".repeat(LARGE));

        assertThat(cluster.compute(text, String::length).get()).isEqualTo(LARGE);
        assertThat(actor.call(text, (journal, same) -> same.length()).get()).isEqualTo(LARGE);
    }

    @Test
    void callsHaveAContextAndBroadcastsAndCountOnceIfTheySucceed() throws Exception {
        Actor<Journal> actor = journal(JobOptions.defaults().property("tenant", "a"));
        LongAccumulator sum = cluster.longAccumulator("sum");
        Gate held = hold(actor);
        List<Ref<String>> tenants = new ArrayList<>();
        try (Broadcast<Integer> step = cluster.broadcast(10)) {
            for (int i = 0; i < 5; i++) {
                tenants.add(actor.call(journal -> {
                    sum.add(step.value());
                    if (journal.add("call") == 2) {
                        throw new IOException();
                    }
                    return TaskContext.current().orElseThrow().properties().get("tenant");
                }));
            }
        }
        held.open();

        assertThat(tenants.get(4).get()).isEqualTo("a");
        assertThat(sum.value()).isEqualTo(40);
    }

    @Test
    void cancellingOrTimingOutARunningCallLeavesTheActorAlive() throws Exception {
        Actor<Journal> actor = journal();
        Gate held = hold(actor);
        Ref<Integer> first = add(actor, "first");
        Ref<Integer> stuck = add(actor, gate("never"));
        add(actor, "second");
        held.open();
        first.get();
        gate("never-reached").await();
        stuck.cancel(true);
        assertThat(entriesOf(actor)).containsExactly("first", "second");

        Actor<CountDownLatch> limited = cluster.actor(
                () -> new CountDownLatch(1), JobOptions.defaults().tries(100).attemptTimeout(Duration.ofMillis(500)));
        Ref<Boolean> late = limited.call(latch -> latch.await(1, TimeUnit.HOURS));
        assertThatThrownBy(late::get).hasCauseInstanceOf(AttemptTimeoutException.class);
        assertThat(limited.call(CountDownLatch::getCount).get()).isEqualTo(1);
    }

    @Test
    void constructorThatThrowsFailsEveryCall() {
        try (Actor<Integer> actor = cluster.actor(() -> Integer.parseInt("x"))) {
            for (int i = 0; i < 2; i++) {
                assertThatThrownBy(actor.call(number -> number)::get)
                        .hasMessageContaining("could not be made")
                        .hasCauseInstanceOf(NumberFormatException.class);
            }
        }
    }

    @Test
    void closeWaitsForEarlierCallsClosesTheObjectAndRefusesLaterCalls() throws Exception {
        Actor<Journal> actor = journal();
        Ref<Integer> slow = add(actor, gate("slow"));
        Ref<Integer> last = add(actor, "last");
        CompletableFuture<Void> closed = CompletableFuture.runAsync(actor::close);
        gate("slow-reached").await();
        assertThat(closed).isNotDone();
        gate("slow").open();
        closed.get();

        assertThat(gate("closed").isOpen()).isTrue();
        assertThat(slow.isDone() && last.isDone()).isTrue();
        assertThat(last.get()).isEqualTo(2);
        assertThatThrownBy(() -> add(actor, "late")).hasMessage("the actor \"journal\" is closed");
    }

    @Test
    void closeThrowsWhatTheObjectThrewOnce() throws Exception {
        Actor<AutoCloseable> actor = cluster.actor(() -> () -> {
            throw new IOException("not flushed");
        });
        actor.call(object -> 1);

        assertThatThrownBy(actor::close).hasRootCauseMessage("not flushed");
        actor.close();
    }

    @Test
    void interruptEndsACloseThatWaitsForAStuckCall() throws Exception {
        Actor<Journal> actor = journal();
        Ref<Integer> stuck = add(actor, gate("never"));
        Ref<Integer> behind = add(actor, "behind");
        gate("never-reached").await();
        Thread.currentThread().interrupt();
        actor.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThatThrownBy(stuck::get).hasMessageContaining("interrupted");
        assertThatThrownBy(behind::get).hasMessageContaining("interrupted");
        gate("closed").await();
    }

    @Test
    void closingTheClusterFailsCallsAndClosesTheObject() throws Exception {
        Actor<Journal> actor = journal();
        Ref<Integer> stuck = add(actor, gate("never"));
        Ref<Integer> behind = add(actor, "behind");
        gate("never-reached").await();
        cluster.close();
        actor.close();

        assertThatThrownBy(stuck::get).hasMessageContaining("closed");
        assertThatThrownBy(behind::get).hasMessageContaining("closed");
        assertThat(gate("closed").isOpen()).isTrue();
    }

    @Test
    void unreachableActorIsClosedAfterItsCalls() throws Exception {
        Ref<Integer> slow = add(journal(), gate("slow"));
        gate("slow-reached").await();
        System.gc();
        gate("slow").open();

        assertThat(slow.get()).isEqualTo(1);
        Await.until(
                () -> {
                    System.gc();
                    return gate("closed").isOpen();
                },
                "the object to be closed");
    }

    @Test
    void actorsHoldOnlyTheCoresThatTheyWereGiven() throws Exception {
        List<Actor<Object>> idle =
                IntStream.range(0, 10).mapToObj(i -> cluster.actor(Object::new)).toList();
        JobOptions oneCore = JobOptions.defaults().cores(1);
        List<Actor<Object>> busy = List.of(cluster.actor(Object::new, oneCore), cluster.actor(Object::new, oneCore));
        for (Actor<Object> actor : busy) {
            actor.call(object -> 1).get();
        }
        Ref<Integer> task = cluster.compute(() -> 1);
        assertThat(task.explain()).contains("actors such as \"Object::new\" hold cores=2");
        for (Actor<Object> actor : idle) {
            assertThat(actor.call(object -> 1).get()).isEqualTo(1);
        }

        busy.get(0).close();
        assertThat(task.get()).isEqualTo(1);
        busy.get(1).close();
    }
}
