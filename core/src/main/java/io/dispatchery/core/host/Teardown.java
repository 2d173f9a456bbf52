package io.dispatchery.core.host;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.LoggerFactory;

/** What a driver or an executor has built, to be closed in reverse. A part that fails to close does not stop the rest. */
public final class Teardown implements AutoCloseable {
    private final Deque<AutoCloseable> parts = new ConcurrentLinkedDeque<>();

    public Teardown() {}

    public <T extends AutoCloseable> T add(T part) {
        parts.push(part);
        return part;
    }

    public void then(AutoCloseable step) {
        parts.push(step);
    }

    @Override
    public void close() {
        for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
            try {
                part.close();
            } catch (Throwable e) {
                LoggerFactory.getLogger(Teardown.class)
                        .warn("{} failed to close", part.getClass().getName(), e);
            }
        }
    }
}
