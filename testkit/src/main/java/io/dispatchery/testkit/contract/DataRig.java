package io.dispatchery.testkit.contract;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dispatchery;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;

/** A local cluster that runs the suite's own code in real attempts, without copying what that code holds. */
final class DataRig implements AutoCloseable {
    private static final Map<String, Body<?>> BODIES = new ConcurrentHashMap<>();

    private final Dispatchery cluster = Dispatchery.builder().cores(2).start();

    /** What runs in an attempt. */
    interface Body<R> {
        R run(TaskContext context) throws Exception;
    }

    Dispatchery cluster() {
        return cluster;
    }

    /** The value as an executor would get it. */
    @SuppressWarnings("unchecked") // A copy has the type of its original.
    <V> V copy(V value) {
        Serializer serializer = cluster.driver().serializer();
        return (V) requireNonNull(serializer.deserialize(serializer.serialize(value)));
    }

    /** Runs the body once, in an attempt at this partition of a stage, and returns its result or throws its failure. */
    <R> R attempt(int partition, int partitions, Body<R> body) throws Exception {
        CompletableFuture<R> outcome = new CompletableFuture<>();
        String key = UUID.randomUUID().toString();
        BODIES.put(key, context -> {
            try {
                return outcome.complete(body.run(context));
            } catch (Exception | AssertionError e) {
                return outcome.completeExceptionally(e);
            }
        });
        try {
            cluster.range(partitions, partitions)
                    .filter(number -> number == partition)
                    .foreach(number -> requireNonNull(BODIES.get(key))
                            .run(TaskContext.current().orElseThrow()));
            return outcome.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        } finally {
            BODIES.remove(key);
        }
    }

    @Override
    public void close() {
        cluster.close();
    }
}
