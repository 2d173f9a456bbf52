package io.dispatchery.task.result;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's calls of an actor. It ends after a call that is slow, throws, or leaves something for the attempt's end, such as
 * an accumulator's update. So whatever befalls the attempt, and whatever it counts, belongs to its last call.
 */
final class CallBatch {
    /** After this long, the results so far go to the driver, and no further call starts. */
    private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final long MAX_RESULT_BYTES = 1 << 20;
    private static final Duration REPORT_TIMEOUT = Duration.ofMinutes(1);

    // Where a call's argument is.
    private static final int NONE = 0;
    private static final int CONSTANT = 1;
    private static final int INPUT = 2;

    private final ActorObject object;
    private final ByteSource calls;
    private final TaskContext context;
    private final Serializer serializer;
    private final Serializer.Codec codec;
    private final int workAtStart;
    private final long batch;
    private final int count;

    // Guarded by this object.
    private final List<byte[]> results = new ArrayList<>();
    private volatile @Nullable CompletableFuture<?> reported;

    CallBatch(ActorObject object, ByteSource calls, TaskContext context) {
        this.object = object;
        this.calls = calls;
        this.context = context;
        this.serializer = context.serializer();
        this.codec = serializer.codec();
        this.workAtStart = context.workAtEnd();
        this.batch = calls.readVarLong();
        this.count = calls.readCount();
    }

    static void write(ActorTask.Call call, ByteSink out) {
        if (call.argument() instanceof ValueTask.Constant constant) {
            out.write(CONSTANT);
            out.writeBytes(constant.result());
        } else {
            out.write(call.argument() == null ? NONE : INPUT);
        }
        out.write(call.message());
    }

    byte[] run() throws Exception {
        try (codec) {
            // An attempt that loses its input runs again, so it reads that before its turn counts as taken.
            List<@Nullable Object> first = readArgument();
            ValueFunction state = object.enter(batch);
            try {
                return runCalls(state, first);
            } finally {
                object.leave();
            }
        } catch (Throwable e) {
            if (count > 1) {
                awaitReport();
            }
            throw e;
        }
    }

    private byte[] runCalls(ValueFunction state, List<@Nullable Object> first) throws Exception {
        long start = System.nanoTime();
        Future<?> timer = count > 1 ? object.after(BRIEF_NANOS, this::report) : null;
        try {
            long room = Math.min(MAX_RESULT_BYTES, context.resultLimit() / 16);
            byte[] last = call(state, first);
            for (int next = 1; next < count && mayGoOn(room, last) && add(last); next++) {
                room -= last.length;
                last = call(state, readArgument());
            }
            List<byte[]> all = snapshot();
            all.add(last);
            ByteSink out = new ByteSink();
            boolean brief = mayGoOn(room, last) && System.nanoTime() - start < BRIEF_NANOS;
            CallReport.CODEC.write(new CallReport(batch, all, brief), out);
            // Core checks this too, but then the earlier calls would fail with the last.
            context.checkResultSize(out.size());
            return out.toByteArray();
        } finally {
            if (timer != null) {
                timer.cancel(false);
            }
        }
    }

    private List<@Nullable Object> readArgument() throws Exception {
        List<@Nullable Object> arguments = new ArrayList<>(2);
        int place = calls.readByte();
        if (place != NONE) {
            arguments.add(
                    place == CONSTANT
                            ? Values.decode(calls.readBytes(), serializer)
                            : ValueTask.read(context.input(0), serializer));
        }
        return arguments;
    }

    private byte[] call(ValueFunction state, List<@Nullable Object> arguments) throws Exception {
        // An interrupt that one call leaves behind is not meant for the next.
        Thread.interrupted();
        context.checkKilled();
        arguments.add(0, codec.read(calls));
        ByteSink result = Values.startResult();
        codec.write(state.apply(arguments), result);
        context.checkResultSize(result.size());
        return result.toByteArray();
    }

    private boolean mayGoOn(long room, byte[] result) {
        return result.length < room && context.workAtEnd() == workAtStart;
    }

    /** Takes the result of a call that is not to be the last. Returns false if the driver has been told that it is. */
    private synchronized boolean add(byte[] result) {
        return reported == null && results.add(result);
    }

    private synchronized List<byte[]> snapshot() {
        return new ArrayList<>(results);
    }

    /** The driver must have the earlier results before it hears that the attempt has failed. */
    private void awaitReport() {
        Thread.interrupted();
        report();
        requireNonNull(reported).exceptionally(undelivered -> null).join();
    }

    private synchronized void report() {
        if (reported == null) {
            reported = context.driver()
                    .endpoint(CallReport.ENDPOINT, CallReport.CODEC)
                    .ask(new CallReport(batch, snapshot(), false), REPORT_TIMEOUT);
        }
    }
}
