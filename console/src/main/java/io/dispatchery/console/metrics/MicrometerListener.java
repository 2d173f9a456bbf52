package io.dispatchery.console.metrics;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.micrometer.core.instrument.MeterRegistry;
import org.jspecify.annotations.Nullable;

/** Publishes one application's metrics to a registry of the host's. */
public final class MicrometerListener implements Listener {
    private final MeterRegistry registry;
    private final Totals totals = new Totals();
    private @Nullable Meters meters;

    /** Hand it to the builder with {@link Listener#named}. */
    public MicrometerListener(MeterRegistry registry) {
        this.registry = registry;
    }

    @Override
    public boolean takesRanges() {
        return true;
    }

    @Override
    public boolean appliesBackPressure() {
        return true;
    }

    @Override
    public void onEvent(Event event) {
        totals.add(event);
        if (event instanceof Event.ApplicationStarted) {
            meters = new Meters(registry, totals);
        } else if (event instanceof Event.ExecutorReported) {
            // A listener that is never idle still publishes at each heartbeat.
            onIdle();
        }
    }

    @Override
    public void onIdle() {
        if (meters != null) {
            meters.publish();
        }
    }

    @Override
    public void close() {
        if (meters != null) {
            meters.publish();
            meters.removeGauges();
        }
    }
}
