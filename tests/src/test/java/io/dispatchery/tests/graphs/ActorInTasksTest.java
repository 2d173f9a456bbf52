package io.dispatchery.tests.graphs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Actor;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Ref;
import io.dispatchery.tests.support.Gate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks and actors that call an actor. */
@SuppressWarnings("FutureReturnValueIgnored") // A call runs whether or not its ref is kept.
class ActorInTasksTest {
    @TempDir
    Path directory;

    @AutoClose
    private final Dispatchery cluster =
            Dispatchery.builder().executors(2).cores(1).start();

    private final Actor<List<Object>> log = cluster.actor(ArrayList::new);

    private List<Object> entries() throws Exception {
        return log.call(entries -> entries).get();
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "process"})
    void callsOfEachTaskRunInOrderEvenIfItDoesNotWaitForThem(String backend) throws Exception {
        Gate gate = Gate.in(directory, "gate");
        try (Dispatchery own = Dispatchery.builder()
                        .backend(backend)
                        .executors(1)
                        .cores(2)
                        .start();
                Actor<List<Long>> seen = own.actor(ArrayList::new)) {
            seen.call(numbers -> {
                gate.await();
                return null;
            });
            own.range(400, 2).foreach(number -> seen.call(numbers -> numbers.add(number)));
            gate.open();

            List<Long> all = seen.call(numbers -> numbers).get();
            assertThat(all.stream().filter(number -> number < 200))
                    .isEqualTo(LongStream.range(0, 200).boxed().toList());
            assertThat(all.stream().filter(number -> number >= 200))
                    .isEqualTo(LongStream.range(200, 400).boxed().toList());
        }
    }

    @Test
    void callThatWaitsForATaskDoesNotHoldUpThatTasksCalls() throws Exception {
        Actor<List<Object>> actor = log;
        Gate gate = Gate.in(directory, "gate");
        Ref<String> task = cluster.compute(() -> {
            gate.await();
            return actor.call(entries -> entries.add("task")).get() ? "argument" : "";
        });
        actor.call(task, (entries, value) -> entries.add(value));
        actor.call(entries -> entries.add("captured " + task.get()));
        gate.open();

        assertThat(entries()).containsExactly("task", "argument", "captured argument");
    }

    @Test
    void callsDoNotShareTheValueOfARefThatTheyCapture() throws Exception {
        Ref<int[]> zero = cluster.compute(() -> new int[1]);
        for (int i = 0; i < 200; i++) {
            log.call(entries -> entries.add(zero.get()[0]++));
        }
        assertThat(entries()).hasSize(200).containsOnly(0);
    }

    @Test
    void taskThatRunsAgainMakesItsCallsAgain() throws Exception {
        Actor<List<Object>> actor = log;
        cluster.range(1, 1).foreach(unused -> {
            int attempt = TaskContext.current().orElseThrow().attemptNumber();
            actor.call(entries -> entries.add(attempt));
            if (attempt == 0) {
                throw new IOException();
            }
        });
        assertThat(entries()).containsExactly(0, 1);
    }

    @Test
    void actorCanCallItselfAndOthersButWaitsOnlyForOthers() throws Exception {
        Actor<List<Object>> self = log;
        Dispatchery same = cluster;
        Actor<String> other = cluster.actor(() -> "other");
        Ref<Boolean> direct =
                self.call(entries -> self.call(later -> later.add("direct")).get());
        Ref<Boolean> indirect = self.call(entries -> same.compute(
                        () -> self.call(later -> later.add("indirect")).get())
                .get());

        assertThatThrownBy(direct::get).hasMessageContaining("cannot wait for its own call");
        assertThatThrownBy(indirect::get).hasMessageContaining("cannot wait for its own call");
        self.call(entries -> entries.add(other.call(name -> name).get())).get();
        assertThat(entries()).startsWith("direct", "indirect").endsWith("other");
    }

    @Test
    void actorWhoseHandleHasTravelledLivesUntilItIsClosed() throws Exception {
        keepInLog(cluster.actor(() -> "kept"));
        System.gc();
        @SuppressWarnings("unchecked")
        Ref<String> answer = log.call(
                entries -> ((Actor<String>) entries.get(0)).call(text -> text).get());
        assertThat(answer.get()).isEqualTo("kept");
    }

    private void keepInLog(Actor<String> actor) throws Exception {
        log.call(entries -> entries.add(actor)).get();
    }

    @Test
    void taskCannotCloseAnActorNorCallAClosedOne() {
        Actor<List<Object>> actor = log;
        assertThatThrownBy(() -> cluster.range(1, 1).foreach(unused -> actor.close()))
                .hasMessageContaining("only the driver");
        actor.close();
        assertThatThrownBy(cluster.compute(() -> actor.call(List::size).get())::get)
                .hasMessageContaining("is closed");
    }
}
