package io.dispatchery.core.event;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.settings.Settings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

/** A listener that applies back-pressure has a queue of eight events, and takes the next when the test lets it. */
class BackPressureTest implements Listener {
    private static final Event LAUNCH =
            new Event.AttemptLaunched(Instant.EPOCH, AttemptInfo.builder(1).build());
    private static final Event HEARTBEAT = new Event.ExecutorReported(Instant.EPOCH, "1", 0, Map.of());

    private final BlockingQueue<Event> heard = new LinkedBlockingQueue<>();
    private final Semaphore steps = new Semaphore(0);

    @Override
    public void onEvent(Event event) throws InterruptedException {
        heard.add(event);
        steps.acquire();
    }

    @Override
    public boolean appliesBackPressure() {
        return true;
    }

    @Test
    void longQueueHoldsLaunchesAndLosesNothing() throws Exception {
        try (ListenerBus bus = start("1h")) {
            bus.publish(List.of(LAUNCH));
            assertThat(bus.isBehind()).isFalse();
            bus.publish(Collections.nCopies(99, LAUNCH));
            step(98);
            assertThat(bus.isBehind()).isTrue();
            step(1);
            assertThat(bus.isBehind()).isFalse();
            steps.release(3);
        }
        assertThat(heard).hasSize(2).startsWith(LAUNCH).last().isInstanceOf(Event.ApplicationEnded.class);
    }

    @Test
    void heartbeatsThatOutrunTheListenerDoNotHoldLaunchesForGood() throws Exception {
        try (ListenerBus bus = start("1h")) {
            bus.publish(Collections.nCopies(4, HEARTBEAT));
            for (int i = 0; i < 4; i++) {
                assertThat(bus.isBehind()).isTrue();
                bus.publish(List.of(HEARTBEAT));
                step(1);
            }
            assertThat(bus.isBehind()).isFalse();
            steps.release(100);
        }
    }

    @Test
    void submitterWaitsUntilLessThanHalfIsFull() throws Exception {
        try (ListenerBus bus = start("1h")) {
            bus.publish(Collections.nCopies(4, LAUNCH));
            Thread submitter = new Thread(bus::keepPace);
            submitter.start();
            while (submitter.getState() != Thread.State.TIMED_WAITING) {
                assertThat(submitter.isAlive()).isTrue();
                submitter.join(1);
            }
            step(1);
            submitter.join();
            assertThat(bus.isBehind()).isTrue();
            steps.release(100);
        }
    }

    @Test
    void stuckListenerHoldsNothingBackAndHearsWhatItLost() throws Exception {
        try (ListenerBus bus = start("50ms")) {
            bus.publish(Collections.nCopies(8, LAUNCH));
            bus.keepPace();
            assertThat(bus.isBehind()).isFalse();
            bus.publish(List.of(new Event.RangeLaunched(
                    Instant.EPOCH, AttemptInfo.builder(2).build(), 30)));

            assertThat(step(8)).containsOnly(LAUNCH);
            assertThat(((Event.EventsLost) step(1).get(0)).count()).isEqualTo(30);
            steps.release(2);
        }
    }

    @Test
    void closeWaitsForAsLongAsTheListenerMakesProgress() throws Exception {
        ListenerBus bus = start("1s");
        bus.publish(Collections.nCopies(60, LAUNCH));
        Thread closer = new Thread(bus::close);
        closer.start();
        for (int i = 0; i < 60; i++) {
            closer.join(20);
            assertThat(step(1)).containsExactly(LAUNCH);
        }
        assertThat(closer.isAlive()).isTrue();
        steps.release(2);
        closer.join();
        assertThat(heard).singleElement().isInstanceOf(Event.ApplicationEnded.class);
    }

    @Test
    void closeGivesUpOnAStuckListener() throws Exception {
        ListenerBus bus = start("50ms");
        bus.publish(List.of(LAUNCH, LAUNCH));
        bus.close();
        steps.release(2);

        assertThat(((Event.EventsLost) heard.take()).count()).isEqualTo(2);
        assertThat(heard.take()).isInstanceOf(Event.ApplicationEnded.class);
    }

    /** Returns once the listener is inside its first call, with nothing waiting. */
    private ListenerBus start(String timeout) throws InterruptedException {
        ListenerBus bus = new ListenerBus(
                Settings.of(Map.of("listener.queue.size", "8", "listener.timeout", timeout)), Thread::new);
        bus.add("stepped", this);
        bus.publish(List.of(LAUNCH));
        heard.take();
        return bus;
    }

    private List<Event> step(int count) throws InterruptedException {
        steps.release(count);
        List<Event> events = new ArrayList<>();
        while (events.size() < count) {
            events.add(heard.take());
        }
        return events;
    }
}
