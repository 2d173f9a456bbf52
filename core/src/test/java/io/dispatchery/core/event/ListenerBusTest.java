package io.dispatchery.core.event;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Event.ApplicationEnded;
import io.dispatchery.api.event.Event.EventsLost;
import io.dispatchery.api.event.Event.ExecutorReported;
import io.dispatchery.api.event.Event.JobWaiting;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.settings.Settings;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class ListenerBusTest {
    private final ListenerBus bus =
            new ListenerBus(Settings.of(Map.of(ListenerBus.QUEUE_SIZE.key(), "2")), Thread::new);
    private final BlockingQueue<Event> heard = new LinkedBlockingQueue<>();

    private static Event rare(int number) {
        return new JobWaiting(Instant.EPOCH, number, "");
    }

    private static Event frequent(int number) {
        return new ExecutorReported(Instant.EPOCH, "1", number, Map.of());
    }

    @Test
    void listenerThatThrowsOrInterruptsItselfHearsEverythingInOrder() throws Exception {
        try (bus) {
            bus.add("unruly", event -> {
                heard.add(event);
                Thread.currentThread().interrupt();
                throw new StackOverflowError();
            });
            for (int number = 0; number < 3; number++) {
                bus.publish(List.of(rare(number)));
                assertThat(heard.take()).isEqualTo(rare(number));
            }
        }
    }

    @Test
    void rangeIsExpandedUnlessTheListenerTakesRanges() throws Exception {
        AttemptInfo first = AttemptInfo.builder(7).partition(3).build();
        Event range = new Event.RangeEnded(Instant.EPOCH, first, 3, AttemptStatus.SUCCEEDED, "", ran(11));
        BlockingQueue<Event> ranges = new LinkedBlockingQueue<>();
        try (bus) {
            bus.add("plain", heard::add);
            bus.add("ranges", new Listener() {
                @Override
                public void onEvent(Event event) {
                    ranges.add(event);
                }

                @Override
                public boolean takesRanges() {
                    return true;
                }
            });
            bus.publish(List.of(range));
        }

        assertThat(ranges.take()).isEqualTo(range);
        assertThat(heard).hasSize(4).startsWith(ended(7, 3, 4), ended(8, 4, 4), ended(9, 5, 3));
    }

    private static Event ended(long id, int partition, long nanos) {
        AttemptInfo attempt = AttemptInfo.builder(id).partition(partition).build();
        return new Event.AttemptEnded(Instant.EPOCH, attempt, AttemptStatus.SUCCEEDED, "", ran(nanos));
    }

    private static Measurements ran(long nanos) {
        return new Measurements(Map.of(Metric.RUN_NANOS, nanos), Map.of("own", nanos));
    }

    @Test
    void queueIsBoundedByMemoryAndHoldsNoLaunches() throws Exception {
        Event printed = new Event.OutputPrinted(
                Instant.EPOCH, "1", List.of(new OutputLine("1", 1, 1, 1, 1, "x".repeat(200_000))), 0);
        try (ListenerBus small = new ListenerBus(Settings.of(Map.of("listener.queue.memory", "1m")), Thread::new)) {
            small.add("plain", heard::add);
            small.publish(Collections.nCopies(10, printed));
            assertThat(small.isBehind()).isFalse();
        }

        assertThat(List.of(heard.take(), heard.take(), heard.take())).containsOnly(printed);
        assertThat(((EventsLost) heard.take()).count()).isEqualTo(7);
    }

    @Test
    void fullQueueLosesAndCountsFrequentEventsAndKeepsRareOnes() throws Exception {
        CountDownLatch released = new CountDownLatch(1);
        try (bus) {
            bus.add("slow", event -> {
                heard.add(event);
                released.await();
            });
            bus.publish(List.of(rare(0)));
            assertThat(heard.take()).isEqualTo(rare(0));
            bus.publish(List.of(frequent(1), frequent(2), frequent(3), rare(4), frequent(5)));
            released.countDown();
        }
        bus.publish(List.of(rare(6)));

        assertThat(List.of(heard.take(), heard.take(), heard.take()))
                .containsExactly(frequent(1), frequent(2), rare(4));
        assertThat(((EventsLost) heard.take()).count()).isEqualTo(2);
        assertThat(heard.take()).isInstanceOf(ApplicationEnded.class);
        assertThat(heard).isEmpty();
    }
}
