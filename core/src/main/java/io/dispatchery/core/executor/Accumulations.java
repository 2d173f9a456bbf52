package io.dispatchery.core.executor;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What one attempt has added to each accumulator. Thread-safe. */
final class Accumulations {
    private final Map<Long, Accumulation<?>> byId = new ConcurrentHashMap<>();

    /** Returns null if the attempt has not used this accumulator yet. */
    @Nullable
    Accumulation<?> find(long id) {
        return byId.get(id);
    }

    /** Returns the fresh one, unless another thread has added one first. */
    Accumulation<?> add(long id, Accumulation<?> fresh) {
        return byId.computeIfAbsent(id, absent -> fresh);
    }

    int size() {
        return byId.size();
    }

    /** Encodes all values, and forgets them. */
    List<JobResult.Update> drain() {
        List<JobResult.Update> updates = new ArrayList<>();
        // Encoding one update may begin another.
        while (!byId.isEmpty()) {
            for (long id : List.copyOf(byId.keySet())) {
                updates.add(
                        new JobResult.Update(id, requireNonNull(byId.remove(id)).encode()));
            }
        }
        return updates;
    }

    record Accumulation<T>(T value, Function<T, byte[]> encoder) {
        byte[] encode() {
            return encoder.apply(value);
        }
    }
}
