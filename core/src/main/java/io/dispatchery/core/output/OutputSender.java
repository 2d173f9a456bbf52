package io.dispatchery.core.output;

import static io.dispatchery.api.event.OutputLine.NONE;

import io.dispatchery.api.event.Event.OutputPrinted;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.host.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends an executor's lines to its driver, at a bounded rate. A thread that prints only queues its line, so it never waits
 * for the driver, and a stack that overflows in the middle of a print cannot break the connection. Thread-safe.
 */
public final class OutputSender implements AutoCloseable {
    private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(OutputSettings.WINDOW_SECONDS);
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long COUNT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final String executorId;
    private final RpcPeer driver;
    private final AttemptOutput otherThreads = new AttemptOutput(this, NONE, NONE, NONE, NONE);

    /** Held from taking lines until they are sent, which keeps them in order. */
    private final Object sending = new Object();

    // Guarded by this object.
    private final Quota quota;
    private List<RawLine> queued = new ArrayList<>();
    private long windowStart = System.nanoTime() - WINDOW_NANOS;
    private long omitted;
    private long firstOmittedAt;

    private OutputSender(String executorId, RpcPeer driver, Settings settings) {
        this.executorId = executorId;
        this.driver = driver;
        this.quota = new Quota(settings.get(OutputSettings.RATE) * OutputSettings.WINDOW_SECONDS);
    }

    /** Returns null if this executor is to leave its tasks' output alone. */
    public static @Nullable OutputSender start(
            String executorId, boolean embedded, RpcPeer driver, Settings settings, Threads threads) {
        OutputSettings.Mode mode = settings.get(OutputSettings.MODE);
        if (mode == OutputSettings.Mode.OFF || (mode == OutputSettings.Mode.AUTO && !StandardStreams.areOurs())) {
            return null;
        }
        OutputSender sender = new OutputSender(executorId, driver, settings);
        threads.repeat(PAUSE_NANOS, sender::sendWhenDue);
        StandardStreams.open(embedded ? null : sender.otherThreads);
        return sender;
    }

    public AttemptOutput newAttempt(long jobId, long stageId, int partition, long attemptId) {
        return new AttemptOutput(this, jobId, stageId, partition, attemptId);
    }

    synchronized void offer(long jobId, RawLine line) {
        long now = System.nanoTime();
        if (now - windowStart >= WINDOW_NANOS) {
            windowStart = now;
            quota.renew();
        }
        boolean idle = isIdle();
        if (quota.take(jobId, line.keptBytes())) {
            queued.add(line);
        } else {
            omit(1);
        }
        if (idle) {
            notifyAll();
        }
    }

    private synchronized void omit(long lines) {
        if (omitted == 0) {
            firstOmittedAt = System.nanoTime();
        }
        omitted += lines;
    }

    private synchronized boolean isIdle() {
        return queued.isEmpty() && omitted == 0;
    }

    private void sendWhenDue() {
        try {
            synchronized (this) {
                while (isIdle()) {
                    wait();
                }
            }
            flush();
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    /** Sends the queued lines. The count of those left out goes along once it has gathered for a second. */
    void flush() {
        send(COUNT_NANOS);
    }

    void flushWithCount() {
        send(0);
    }

    private void send(long countAfterNanos) {
        synchronized (sending) {
            List<RawLine> taken;
            long count;
            synchronized (this) {
                taken = queued;
                queued = new ArrayList<>();
                count = System.nanoTime() - firstOmittedAt >= countAfterNanos ? omitted : 0;
                omitted -= count;
            }
            if (taken.isEmpty() && count == 0) {
                return;
            }
            try {
                List<OutputLine> lines = new ArrayList<>();
                for (RawLine line : taken) {
                    lines.add(line.origin.mark(executorId, line.text()));
                }
                driver.endpoint(OutputEndpoint.NAME, OutputCodec.INSTANCE)
                        .send(new OutputPrinted(Instant.now(), executorId, lines, count));
            } catch (RpcException | OutOfMemoryError behind) {
                omit(taken.size() + count);
            }
        }
    }

    @Override
    public void close() {
        otherThreads.end();
        flushWithCount();
        StandardStreams.close();
    }
}
