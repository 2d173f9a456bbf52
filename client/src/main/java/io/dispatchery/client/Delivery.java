package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Needs;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.Outcome;
import io.dispatchery.client.graph.RefId;
import io.dispatchery.task.result.ValueFunction;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Brings a value that the cluster keeps to an attempt. A subtask that takes no slot gets it as its argument, on the attempt's
 * executor, and hands it over there. So it comes from a peer, and is shared or copied as any argument is.
 */
final class Delivery {
    private static final AtomicLong NEXT_TOKEN = new AtomicLong();
    private static final Map<Long, Delivery> EXPECTED = new ConcurrentHashMap<>();

    /** What each of the subtask's attempts has brought. Only the winner's is sealed. */
    private final Map<Long, Optional<Object>> brought = new ConcurrentHashMap<>();

    /** The outcome holds the id to give {@link #valueOf}. */
    CompletableFuture<Outcome> start(TaskRefs refs, RefId value, String name) {
        long token = NEXT_TOKEN.getAndIncrement();
        Needs here = Needs.ONE_CORE.withCores(0).onExecutor(refs.task().executorId());
        byte[] body = Subtasks.encode(
                new HandOver(token),
                1,
                JobOptions.defaults().needs(here),
                true,
                refs.task().serializer());
        EXPECTED.put(token, this);
        return refs.request(Subtasks.COMPUTE, "get " + name, body, List.of(value))
                .ended()
                .whenComplete((outcome, cancellation) -> EXPECTED.remove(token));
    }

    @Nullable
    Object valueOf(long attemptId) {
        return requireNonNull(brought.get(attemptId)).orElse(null);
    }

    private record HandOver(long token) implements ValueFunction {
        @Override
        public Long apply(List<@Nullable Object> arguments) {
            long attemptId = TaskContext.current().orElseThrow().attemptId();
            Delivery delivery = EXPECTED.get(token);
            if (delivery != null) {
                delivery.brought.put(attemptId, Optional.ofNullable(arguments.get(0)));
            }
            return attemptId;
        }
    }
}
