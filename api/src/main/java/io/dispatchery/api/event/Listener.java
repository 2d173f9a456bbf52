package io.dispatchery.api.event;

import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Settings;
import java.net.URI;
import java.util.Optional;

/**
 * Hears the events of one application.
 *
 * <ol>
 *   <li>Events come in order, on one thread of the listener's own, from {@code ApplicationStarted} to {@code
 *       ApplicationEnded}. {@link #close} comes last.
 *   <li>Each attempt has one {@code AttemptLaunched} and one {@code AttemptEnded}, unless the listener {@linkplain
 *       #takesRanges takes ranges}. Attempts that took under 0.1 ms may share their times evenly. Their other metrics, and
 *       all sums, are exact.
 *   <li>A listener that throws harms only itself, and so does a slow one, unless it {@linkplain #appliesBackPressure applies
 *       back-pressure}. When its queue is full it loses events about attempts first, and {@code EventsLost} says how many.
 *   <li>A driver that closes gives its listeners the time in the setting {@code listener.timeout} to take what is left. It
 *       waits longer for one that applies back-pressure, until that is done or stuck.
 * </ol>
 */
@FunctionalInterface
public interface Listener {
    void onEvent(Event event) throws Exception;

    /** Called once, before any event, on the thread that starts the driver. If it throws, the driver does not start. */
    default void onStart(Host host) {}

    /**
     * Whether it hears {@code RangeLaunched} and {@code RangeEnded} too, in place of the events that they stand for. That
     * costs far less when tasks are tiny. Asked once, before any event.
     */
    default boolean takesRanges() {
        return false;
    }

    /**
     * Whether jobs slow down so that it loses no event. While its queue is a quarter full no attempt is launched, and from
     * half full those who submit a job wait. A listener that spends longer than the setting {@code listener.timeout} in one
     * call is stuck, and holds nothing back until that call returns. Asked once, before any event.
     */
    default boolean appliesBackPressure() {
        return false;
    }

    /** No event is waiting, so this is a good moment to flush. */
    default void onIdle() throws Exception {}

    /** Where it shows the application, for a cluster manager to point at. It holds no token. Asked before any event. */
    default Optional<URI> page() {
        return Optional.empty();
    }

    default void close() throws Exception {}

    /** The driver that a listener hears. Thread-safe. */
    interface Host {
        /** Closes the driver as its owner would, such as when the JVM is about to end. */
        void closeDriver();
    }

    /** Started when the setting {@code listeners} names it, or when it is handed to the builder. */
    interface Provider extends Plugin {
        Listener create(PluginContext context) throws Exception;

        /** Whether its own settings ask for it, such as the name of a file to write. It then starts unnamed. */
        default boolean impliedBy(Settings settings) {
            return false;
        }
    }

    /** A provider of a listener that already exists, for the builder's {@code plugin}. */
    static Provider named(String name, Listener listener) {
        return new Provider() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Listener create(PluginContext context) {
                return listener;
            }
        };
    }
}
