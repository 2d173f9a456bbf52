package io.dispatchery.client.graph;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import io.dispatchery.task.result.ValueTask;
import io.dispatchery.task.result.Values;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The values that the scheduler keeps for a graph. This reads them, and bounds the lineage behind them. Only the
 * scheduler's loop calls it, but for {@link #store}.
 */
final class RetainedValues {
    /** A value that this many stages lead to is sealed and kept by the driver, so that those stages can go. */
    private static final int MAX_DEPTH = 250;

    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** With more small values than this in the ledger, further ones are sealed. Each takes about 1 KiB there. */
    private static final long MAX_SMALL_VALUES = HEAP_BYTES / 8 / 1024;

    /** The most bytes that may be on their way to the driver's disk. */
    private static final long MAX_COPYING_BYTES = HEAP_BYTES / 16;

    private final Driver driver;
    private final GraphJobs jobs;
    private final HandleCleaner cleaner;
    private final Map<RefNode, JobHandle> reads = new HashMap<>();
    private long smallValues;
    private long copyingBytes;

    RetainedValues(Driver driver, GraphJobs jobs, HandleCleaner cleaner) {
        this.driver = driver;
        this.jobs = jobs;
        this.cleaner = cleaner;
    }

    /** Whether a value that is made from one of this depth is to be sealed, which turns a small one into a constant. */
    boolean shouldSeal(int depth) {
        return depth + 1 >= MAX_DEPTH || smallValues >= MAX_SMALL_VALUES;
    }

    Value.Retained retained(JobSpec spec, Lease lease, long length, int depth) {
        return counted(new Value.Retained(spec, lease, length, depth, null), 1);
    }

    void free(Value value) {
        if (value instanceof Value.Retained retained) {
            counted(retained, -1).lease().close();
        }
    }

    private Value.Retained counted(Value.Retained value, int change) {
        smallValues += value.isSmall() ? change : 0;
        cleaner.addRemoteBytes(change * value.length());
        return value;
    }

    /** Passes on the value, or else a copy of it on the driver's disk, which needs no lineage. */
    void cutLineageIfDeep(Value.Retained value, Consumer<Value> next) {
        if (value.depth() < MAX_DEPTH || copyingBytes + value.length() > MAX_COPYING_BYTES) {
            next.accept(value);
            return;
        }
        copyingBytes += value.length();
        var unused = jobs.submit(fetchOf(value), new GraphJobs.Observer() {
            @Override
            public void succeeded(byte[] result) {
                driver.loop()
                        .callbacks()
                        .execute(() -> store(result, value.loader(), copy -> {
                            copyingBytes -= value.length();
                            free(value);
                            next.accept(copy);
                        }));
            }

            /** The value stands without a copy, and one as deep again tries anew. */
            @Override
            public void failed(Outcome.Failed failure) {
                copyingBytes -= value.length();
                next.accept(new Value.Retained(value.spec(), value.lease(), value.length(), 1, null));
            }
        });
    }

    /** Writes the result to the driver's disk, and gives its value to a step of the loop. */
    void store(byte[] result, ClassLoader loader, Consumer<Value> next) {
        long length = Values.length(result);
        Supplier<byte[]> copy = driver.spill(result);
        Stage stage = ValueTask.store(copy);
        JobSpec spec = JobSpec.of(stage).withClassLoader(loader);
        driver.loop()
                .execute(() ->
                        next.accept(counted(new Value.Retained(spec, jobs.retain(stage, spec), length, 1, copy), 1)));
    }

    private static JobSpec fetchOf(Value.Retained value) {
        return value.spec()
                .withLast(ValueTask.fetch(value.spec().last()))
                .named("get " + value.spec().name())
                .sealing();
    }

    /**
     * Seals the value of a node that is done, and brings it to the driver.
     *
     * @param onSealed gets the value if it is small, and so needs the scheduler no longer
     */
    void read(RefNode node, CompletableFuture<Outcome> read, Consumer<Value.@Nullable Constant> onSealed) {
        if (!(node.value() instanceof Value.Retained value)) {
            read.complete(node.value().outcome());
            return;
        }
        // A small value is in the ledger, and its own job ends at once unless it was rolled back.
        submitRead(node, value.isSmall() ? value.spec().sealing() : fetchOf(value), value, read, onSealed);
    }

    private void submitRead(
            RefNode node,
            JobSpec spec,
            Value.Retained value,
            CompletableFuture<Outcome> read,
            Consumer<Value.@Nullable Constant> onSealed) {
        reads.put(node, jobs.submit(spec, new GraphJobs.Observer() {
            @Override
            public void succeeded(byte[] result) {
                boolean wanted = reads.remove(node) != null;
                if (Values.holdsValue(result)) {
                    Value.Constant whole = new Value.Constant(result);
                    onSealed.accept(Values.length(result) <= Values.SMALL_BYTES ? whole : null);
                    read.complete(whole.outcome());
                } else if (wanted) {
                    submitRead(node, fetchOf(value), value, read, onSealed);
                } else {
                    read.complete(Outcome.Failed.of("the ref \"" + node.name() + "\" was closed"));
                }
            }

            @Override
            public void failed(Outcome.Failed failure) {
                reads.remove(node);
                read.complete(failure);
            }
        }));
    }

    void cancelRead(RefNode node) {
        JobHandle read = reads.isEmpty() ? null : reads.remove(node);
        if (read != null) {
            read.cancel(true);
        }
    }
}
