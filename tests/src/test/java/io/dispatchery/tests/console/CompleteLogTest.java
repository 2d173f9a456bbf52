package io.dispatchery.tests.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.console.log.EventLog;
import io.dispatchery.tests.support.Processes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The event log loses nothing, however many tasks there are. */
class CompleteLogTest {
    private static final int MILLION = 1_000_000;

    @Test
    @Tag("large")
    void millionEmptyTasksLeaveACompleteLogInASmallDriver() throws Exception {
        Processes.runInHeap("256m", CompleteLogTest.class);
    }

    public static void main(String[] args) throws Exception {
        Path directory = Files.createTempDirectory("log");
        Path file = directory.resolve("events.jsonl");
        try {
            try (Dispatchery cluster = Processes.builder(2)
                    .set("console", "true")
                    .set("event-log.file", file.toString())
                    .start()) {
                assertThat(cluster.range(MILLION, MILLION).count()).isEqualTo(MILLION);
            }
            assertComplete(file, MILLION);
        } finally {
            Files.deleteIfExists(file);
            Files.delete(directory);
        }
    }

    @Test
    void jobsSlowDownForALogWhoseQueueIsShort(@TempDir Path directory) {
        Path file = directory.resolve("events.jsonl");
        try (Dispatchery cluster = Dispatchery.builder()
                .set("listener.queue.size", "200")
                .set("event-log.file", file.toString())
                .start()) {
            var sum = cluster.longAccumulator("sum");
            cluster.range(20_000, 20_000).foreach(sum::add);
        }
        assertComplete(file, 20_000);
    }

    @Test
    void listenerThatIsStuckHoldsJobsBackOnlyForItsTimeout() throws Exception {
        CountDownLatch released = new CountDownLatch(1);
        CountDownLatch told = new CountDownLatch(1);
        Listener stuck = new Listener() {
            @Override
            public void onEvent(Event event) throws InterruptedException {
                released.await();
                if (event instanceof Event.EventsLost) {
                    told.countDown();
                }
            }

            @Override
            public boolean appliesBackPressure() {
                return true;
            }
        };
        try (Dispatchery cluster = Dispatchery.builder()
                .set("listener.queue.size", "4")
                .set("listener.timeout", "200ms")
                .plugin(Listener.named("stuck", stuck))
                .start()) {
            assertThat(cluster.range(100, 100).count()).isEqualTo(100);
            released.countDown();
            told.await();
        }
    }

    private static void assertComplete(Path file, int tasks) {
        Tally tally = new Tally();
        EventLog.read(file, tally);
        assertThat(tally.lost).isZero();
        assertThat(tally.running.cardinality()).isZero();
        assertThat(tally.succeeded.cardinality()).isEqualTo(tasks);
        assertThat(tally.recordsIn).isEqualTo(tasks);
        assertThat(tally.last).isInstanceOf(Event.ApplicationEnded.class);
    }

    private static final class Tally implements Consumer<Event> {
        final BitSet running = new BitSet();
        final BitSet succeeded = new BitSet();
        long recordsIn;
        long lost;
        Event last;

        @Override
        public void accept(Event event) {
            last = event;
            if (event instanceof Event.AttemptLaunched launched) {
                running.flip((int) launched.attempt().id());
            } else if (event instanceof Event.AttemptEnded ended) {
                running.flip((int) ended.attempt().id());
                if (ended.status() == AttemptStatus.SUCCEEDED) {
                    succeeded.flip(ended.attempt().partition());
                    recordsIn += ended.metrics().get(Metric.RECORDS_IN);
                }
            } else if (event instanceof Event.EventsLost missed) {
                lost += missed.count();
            }
        }
    }
}
