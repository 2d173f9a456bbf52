package io.dispatchery.core.rpc;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.core.host.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The asks that wait for one peer. One alarm serves them all, so most asks never touch a timer. */
final class Asks {
    private static final long NEVER = Long.MAX_VALUE;
    private static final long SWEEP_GAP_NANOS = 10_000_000;

    private record Ask<M>(
            String endpoint, MessageCodec<M> codec, Duration timeout, long deadline, CompletableFuture<M> answer) {
        void reply(ByteSource reply) {
            try {
                answer.complete(codec.read(reply));
            } catch (Throwable e) {
                answer.completeExceptionally(
                        new RpcException("cannot read the reply of the endpoint \"" + endpoint + "\": " + e, e));
            }
        }

        void fail(String reason) {
            answer.completeExceptionally(
                    new RpcException("asking the endpoint \"" + endpoint + "\" failed: " + reason));
        }
    }

    private final Threads threads;
    private final long origin = System.nanoTime();
    private final AtomicLong numbers = new AtomicLong();
    private final Map<Long, Ask<?>> waiting = new ConcurrentHashMap<>();
    private volatile @Nullable String endReason;
    private volatile long alarmTime = NEVER;
    private @Nullable Future<?> alarm;

    Asks(Threads threads) {
        this.threads = threads;
    }

    long nextNumber() {
        return numbers.incrementAndGet();
    }

    <M> CompletableFuture<M> add(long number, String endpoint, MessageCodec<M> codec, Duration timeout) {
        long deadline = now() + Math.min(TimeUnit.NANOSECONDS.convert(timeout), NEVER / 2);
        Ask<M> ask = new Ask<>(endpoint, codec, timeout, deadline, new CompletableFuture<>());
        waiting.put(number, ask);
        String reason = endReason;
        if (reason != null) {
            fail(number, reason);
        } else if (deadline < alarmTime) {
            ringBy(deadline);
        }
        return ask.answer();
    }

    void reply(long number, ByteSource reply) {
        Ask<?> ask = waiting.remove(number);
        if (ask != null) {
            ask.reply(reply);
        }
    }

    void fail(long number, String reason) {
        Ask<?> ask = waiting.remove(number);
        if (ask != null) {
            ask.fail(reason);
        }
    }

    /** Fails those that wait and all that come later. */
    void end(String reason) {
        synchronized (this) {
            endReason = reason;
            cancelAlarm();
        }
        for (long number : waiting.keySet()) {
            fail(number, reason);
        }
    }

    private synchronized void ringBy(long time) {
        if (time < alarmTime && endReason == null) {
            cancelAlarm();
            alarmTime = time;
            alarm = threads.schedule(this::sweep, time - now());
        }
    }

    private synchronized void cancelAlarm() {
        if (alarm != null) {
            alarm.cancel(false);
        }
        alarmTime = NEVER;
    }

    private void sweep() {
        cancelAlarm();
        long now = now();
        long earliest = NEVER;
        for (Map.Entry<Long, Ask<?>> entry : waiting.entrySet()) {
            Ask<?> ask = entry.getValue();
            if (ask.deadline() <= now) {
                fail(entry.getKey(), "no answer within " + ask.timeout().toMillis() + " ms");
            } else {
                earliest = Math.min(earliest, ask.deadline());
            }
        }
        ringBy(Math.max(earliest, now + SWEEP_GAP_NANOS));
    }

    private long now() {
        return System.nanoTime() - origin;
    }
}
