package io.dispatchery.tests.graphs;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Gate;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What {@link ExecutorService} and {@link Future} promise. The JDK's own pool shows that the tests read them rightly. */
class ExecutorServiceContractTest {
    private static final SerializableCallable<String> ANSWER = () -> "answer";
    private static final SerializableCallable<String> FAIL = () -> {
        throw new IOException("no luck");
    };

    @Nested
    class OnThreadPoolExecutor extends Contract {
        @Override
        ExecutorService withOneSlot() {
            return Executors.newFixedThreadPool(1);
        }
    }

    @Nested
    class OnLocal extends OnCluster {
        OnLocal() {
            super(Dispatchery.builder().cores(1));
        }
    }

    @Nested
    class OnProcess extends OnCluster {
        OnProcess() {
            super(Processes.builder(1));
        }
    }

    /** Runs until it is released, whatever its interrupts, and tells of each step. */
    private record Held(Gate started, Gate interrupted, Gate released, Gate finished, Gate repeated)
            implements Callable<String>, Serializable {
        @Override
        public String call() throws IOException {
            if (!started.open()) {
                repeated.open();
            }
            while (!released.isOpen()) {
                try {
                    released.await();
                } catch (InterruptedException e) {
                    interrupted.open();
                }
            }
            finished.open();
            throw new IOException("a failure, which must not lead to a retry");
        }
    }

    private record Mark(Gate ran) implements Runnable, Serializable {
        @Override
        public void run() {
            try {
                ran.open();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Contract {
        ExecutorService service;
        Held held;
        private Path directory;

        abstract ExecutorService withOneSlot();

        @BeforeEach
        void begin(@TempDir Path temporary) {
            directory = temporary;
            service = withOneSlot();
            held = new Held(gate("started"), gate("interrupted"), gate("released"), gate("finished"), gate("repeated"));
        }

        @AfterEach
        void terminate() throws Exception {
            held.released.open();
            service.shutdown();
            assertThat(service.awaitTermination(1, MINUTES)).isTrue();
        }

        private Gate gate(String name) {
            return Gate.in(directory, name);
        }

        private Future<String> occupy() throws InterruptedException {
            Future<String> future = service.submit(held);
            held.started.await();
            return future;
        }

        private void assertNotTerminated() throws InterruptedException {
            assertThat(service.awaitTermination(50, MILLISECONDS)).isFalse();
            assertThat(service.isTerminated()).isFalse();
        }

        @Test
        void gentleCancelLetsTheTaskFinishOnce() throws Exception {
            Future<String> future = occupy();

            assertThat(future.cancel(false)).isTrue();
            assertThat(future.isCancelled() && future.isDone()).isTrue();
            assertThatThrownBy(future::get).isInstanceOf(CancellationException.class);
            assertThat(future.cancel(true)).isFalse();
            service.shutdown();
            assertNotTerminated();
            terminate();

            assertThat(held.finished.isOpen()).isTrue();
            assertThat(held.interrupted.isOpen()).isFalse();
            assertThat(held.repeated.isOpen()).isFalse();
        }

        @Test
        void cancelInterruptsAndTerminationWaitsForTheTask() throws Exception {
            assertThat(occupy().cancel(true)).isTrue();
            held.interrupted.await();
            service.shutdown();

            assertNotTerminated();
            terminate();
            assertThat(held.finished.isOpen()).isTrue();
        }

        @Test
        void cancelledTaskThatWaitsNeverStarts() throws Exception {
            Future<String> first = occupy();
            Mark mark = new Mark(gate("ran"));

            assertThat(service.submit(mark).cancel(false)).isTrue();
            assertThat(service.submit(mark).cancel(true)).isTrue();
            first.cancel(false);
            terminate();

            assertThat(mark.ran.isOpen()).isFalse();
        }

        @Test
        void taskThatHasEndedCannotBeCancelled() throws Exception {
            Future<String> future = service.submit(ANSWER);
            future.get();

            assertThat(future.cancel(false) || future.cancel(true) || future.isCancelled())
                    .isFalse();
            assertThat(future.get()).isEqualTo("answer");
        }

        @Test
        void shutdownNowInterruptsAndReturnsWhatNeverStarted() throws Exception {
            var unusedFirst = occupy();
            Mark executed = new Mark(gate("executed"));
            Mark submitted = new Mark(gate("submitted"));
            service.execute(executed);
            var unusedSecond = service.submit(submitted, "result");

            Thread.currentThread().interrupt();
            List<Runnable> returned = service.shutdownNow();
            assertThat(Thread.interrupted()).isTrue();
            assertThat(service.shutdownNow()).isEmpty();
            held.interrupted.await();
            assertNotTerminated();
            terminate();

            assertThat(executed.ran.isOpen() || submitted.ran.isOpen()).isFalse();
            assertThat(returned).hasSize(2).first().isSameAs(executed);
            returned.get(1).run();
            assertThat(((Future<?>) returned.get(1)).get()).isEqualTo("result");
            assertThat(submitted.ran.isOpen()).isTrue();
        }

        @Test
        void shutdownNowInterruptsATaskThatWasCancelledGently() throws Exception {
            occupy().cancel(false);

            assertThat(service.shutdownNow()).isEmpty();

            held.interrupted.await();
        }

        /** Once such tasks are known to be brief, many of them wait on the executor. */
        @Test
        void briefTasksAreEitherRunOrReturned() throws Exception {
            List<Mark> marks = new ArrayList<>();
            for (int i = 0; i < 300; i++) {
                marks.add(new Mark(gate("mark " + i)));
                if (i < 50) {
                    service.submit(marks.get(i)).get();
                } else {
                    service.execute(marks.get(i));
                }
            }

            List<Runnable> returned = service.shutdownNow();
            terminate();

            assertThat(returned).noneMatch(mark -> ((Mark) mark).ran.isOpen());
            assertThat(marks)
                    .filteredOn(mark -> !mark.ran.isOpen() && !returned.contains(mark))
                    .as("only the task that had the slot may have been interrupted before its first line")
                    .hasSizeLessThanOrEqualTo(1);
        }

        @Test
        void shutdownRunsWhatWasSubmittedAndRefusesMore() throws Exception {
            Future<String> first = occupy();
            Future<String> waiting = service.submit(ANSWER);
            assertThat(service.isShutdown()).isFalse();

            service.shutdown();

            assertThat(service.isShutdown()).isTrue();
            assertThatThrownBy(() -> service.submit(ANSWER)).isInstanceOf(RejectedExecutionException.class);
            assertThatThrownBy(() -> service.invokeAll(List.of(ANSWER))).isInstanceOf(RejectedExecutionException.class);
            assertThatThrownBy(() -> waiting.get(1, MILLISECONDS)).isInstanceOf(TimeoutException.class);
            terminate();
            assertThat(first.isDone() && waiting.isDone()).isTrue();
            assertThat(waiting.get()).isEqualTo("answer");
            assertThatThrownBy(first::get)
                    .isInstanceOf(ExecutionException.class)
                    .cause()
                    .isInstanceOf(IOException.class);
        }

        @Test
        void onlyAWaitIsInterrupted() throws Exception {
            Future<String> future = occupy();
            Thread.currentThread().interrupt();
            assertThatThrownBy(future::get).isInstanceOf(InterruptedException.class);
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> service.awaitTermination(1, MINUTES)).isInstanceOf(InterruptedException.class);
            assertThat(future.isDone()).isFalse();
            terminate();

            Thread.currentThread().interrupt();
            assertThat(service.awaitTermination(1, MINUTES)).isTrue();
            assertThat(Thread.interrupted()).isTrue();
        }

        @Test
        void futureOfARunnableGivesTheGivenResult() throws Exception {
            Object result = new Object();

            assertThat(service.submit(new Mark(gate("ran")), result).get()).isSameAs(result);
            assertThat(service.submit(new Mark(gate("ran"))).get()).isNull();
        }

        @Test
        void invokeAllKeepsTheOrderAndCancelsWhatIsLate() throws Exception {
            List<Future<String>> ended = service.invokeAll(List.of(FAIL, ANSWER));
            assertThat(ended).allMatch(future -> future.isDone() && !future.isCancelled());
            assertThat(ended.get(1).get()).isEqualTo("answer");

            assertThat(service.invokeAll(List.of(held, held), 20, MILLISECONDS))
                    .hasSize(2)
                    .allMatch(Future::isCancelled);
        }

        @Test
        void invokeAnyGivesASuccessOrAFailureOrTimesOut() throws Exception {
            assertThat(service.invokeAny(List.of(FAIL, ANSWER))).isEqualTo("answer");
            assertThatThrownBy(() -> service.invokeAny(List.of(FAIL, FAIL))).isInstanceOf(ExecutionException.class);
            assertThatThrownBy(() -> service.invokeAny(List.of(held), 20, MILLISECONDS))
                    .isInstanceOf(TimeoutException.class);
        }

        @Test
        void badArgumentsAreRefused() {
            List<Callable<String>> withNull = Arrays.asList(null, ANSWER);

            assertThatNullPointerException().isThrownBy(() -> service.execute(null));
            assertThatNullPointerException().isThrownBy(() -> service.submit((Callable<?>) null));
            assertThatNullPointerException().isThrownBy(() -> service.invokeAll(withNull));
            assertThatNullPointerException().isThrownBy(() -> service.invokeAny(withNull));
            assertThatNullPointerException().isThrownBy(() -> service.invokeAll(List.of(ANSWER), 1, null));
            assertThatThrownBy(() -> service.invokeAny(List.of())).isInstanceOf(IllegalArgumentException.class);
        }
    }

    abstract static class OnCluster extends Contract {
        private final Dispatchery cluster;

        OnCluster(Dispatchery.Builder builder) {
            cluster = builder.start();
        }

        @Override
        ExecutorService withOneSlot() {
            return cluster.executorService();
        }

        @AfterAll
        void close() {
            cluster.close();
        }

        private void assertFinishesAfterGentleCancel(Future<?> future) throws Exception {
            held.started.await();

            assertThat(future.cancel(false)).isTrue();
            Future<String> next = service.submit(ANSWER);
            assertThatThrownBy(() -> next.get(50, MILLISECONDS)).isInstanceOf(TimeoutException.class);
            held.released.open();
            next.get();

            assertThat(held.finished.isOpen()).isTrue();
            assertThat(held.interrupted.isOpen() || held.repeated.isOpen()).isFalse();
        }

        @Test
        void refCanBeCancelledGently() throws Exception {
            assertFinishesAfterGentleCancel(cluster.compute(held::call));
        }

        @Test
        void refOfAJobCanBeCancelledGently() throws Exception {
            assertFinishesAfterGentleCancel(cluster.submit(held::call).toRef());
        }

        @Test
        void writingThatIsCancelledGentlyStartsNoMoreTasksAndLeavesNothing(@TempDir Path parent) throws Exception {
            Held task = held;
            Path output = parent.resolve("output");

            assertFinishesAfterGentleCancel(cluster.range(3, 3)
                    .repartition(3)
                    .mapPartitions(all -> List.of(task.call()).iterator())
                    .saveAsTextFileAsync(output));

            Await.until(() -> parent.toFile().list().length == 0, "the cleaning up");
        }
    }

    @Test
    void closingTheClusterTerminatesItsServices(@TempDir Path directory) throws Exception {
        Gate started = Gate.in(directory, "started");
        Gate never = Gate.in(directory, "never");
        ExecutorService service;
        try (Dispatchery cluster = Dispatchery.builder().cores(1).start()) {
            service = cluster.executorService();
            Future<?> future = service.submit((SerializableCallable<String>) () -> {
                started.open();
                never.await();
                return "";
            });
            started.await();
            future.cancel(false);
        }

        assertThatThrownBy(() -> service.submit(ANSWER)).isInstanceOf(RejectedExecutionException.class);
        service.shutdown();
        assertThat(service.awaitTermination(1, MINUTES)).isTrue();
    }
}
