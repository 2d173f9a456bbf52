package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableSupplier;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The accumulators of a cluster. One whose handle is gone is forgotten, since nobody could read it. */
final class Accumulators {
    private final Driver driver;
    private final Map<Long, WeakReference<Tally<?>>> tallies = new HashMap<>();

    /** What has been counted of each stage that a later job may report again, by each id that it has had. */
    private final Map<Stage, Map<Long, Counted>> counted = new WeakHashMap<>();

    /** Ids start at random, so that those of another cluster are recognized. */
    private final long firstId = ThreadLocalRandom.current().nextLong(1L << 48);

    private long nextId = firstId;
    private int sweepAtSize = 16;
    private volatile @Nullable Broadcasts broadcasts;

    Accumulators(Driver driver) {
        this.driver = driver;
    }

    <T, A> Accumulator<T, A> create(
            String name,
            SerializableSupplier<A> zero,
            SerializableBiFunction<A, T, A> add,
            SerializableBiFunction<A, A, A> merge) {
        Zeros<A> zeros = new Zeros<>(zero, (A shared) -> Tally.copyOf(shared, driver));
        Tally<A> tally = new Tally<>(Accumulator.call(name, zeros), merge, driver);
        return new Accumulator<>(register(tally), name, zero, add, tally);
    }

    LongAccumulator createLong(String name) {
        Tally<Long> tally = new Tally<>(0L, Long::sum, driver);
        return new LongAccumulator(register(tally), name, tally);
    }

    void reportWrittenHandlesTo(Broadcasts all) {
        broadcasts = all;
    }

    synchronized boolean anyMade() {
        return nextId != firstId;
    }

    /** Counts the updates of a job that succeeded, which that job's serializer decodes. */
    void count(List<JobResult.StageUpdates> stages, Serializer serializer) throws Exception {
        for (JobResult.StageUpdates stage : stages) {
            Counted before = stage.lasting() || stage.edition() > 0 ? countedOf(stage) : new Counted();
            // Each job is counted on its caller's thread, so an earlier edition may come after a later one.
            synchronized (before) {
                if (stage.edition() > before.edition) {
                    count(stage, before.accumulators, serializer);
                    before.edition = stage.edition();
                }
            }
        }
    }

    /** As {@link #count}, but passes over the ids that this cluster did not give out. Returns whether there were none. */
    boolean countOwn(List<JobResult.StageUpdates> stages, Serializer serializer) throws Exception {
        List<JobResult.StageUpdates> own = new ArrayList<>();
        boolean all = true;
        for (JobResult.StageUpdates stage : stages) {
            List<JobResult.Update> updates = stage.updates().stream()
                    .filter(update -> isOwn(update.accumulatorId()))
                    .toList();
            all &= updates.size() == stage.updates().size();
            own.add(new JobResult.StageUpdates(
                    stage.stageId(), stage.stage(), stage.lasting(), stage.edition(), updates));
        }
        count(own, serializer);
        return all;
    }

    private synchronized boolean isOwn(long id) {
        return (id >= firstId && id < nextId) || id == Broadcasts.WRITTEN_HANDLES;
    }

    private void count(JobResult.StageUpdates stage, Set<Long> updatedSoFar, Serializer serializer) throws Exception {
        Map<Long, List<byte[]>> byAccumulator = new LinkedHashMap<>();
        // A recomputation may add nothing to an accumulator that the lost run added to.
        updatedSoFar.forEach(id -> byAccumulator.put(id, new ArrayList<>()));
        for (JobResult.Update update : stage.updates()) {
            byAccumulator
                    .computeIfAbsent(update.accumulatorId(), id -> new ArrayList<>())
                    .add(update.value());
        }
        updatedSoFar.addAll(byAccumulator.keySet());
        for (Map.Entry<Long, List<byte[]>> updates : byAccumulator.entrySet()) {
            Tally<?> tally = find(updates.getKey());
            Broadcasts known = broadcasts;
            if (tally != null) {
                tally.count(stage, updates.getValue(), serializer);
            } else if (known != null && updates.getKey() == Broadcasts.WRITTEN_HANDLES) {
                updates.getValue().forEach(known::keepWritten);
            }
        }
    }

    private synchronized Counted countedOf(JobResult.StageUpdates stage) {
        return counted.computeIfAbsent(stage.stage(), absent -> new HashMap<>())
                .computeIfAbsent(stage.stageId(), absent -> new Counted());
    }

    /** The latest edition of a stage's updates that was counted, and the accumulators that any edition added to. */
    private static final class Counted {
        final Set<Long> accumulators = new HashSet<>();
        long edition = -1;
    }

    private synchronized long register(Tally<?> tally) {
        if (tallies.size() >= sweepAtSize) {
            tallies.values().removeIf(reference -> reference.refersTo(null));
            sweepAtSize = 2 * tallies.size() + 16;
        }
        tallies.put(nextId, new WeakReference<>(tally));
        return nextId++;
    }

    private synchronized @Nullable Tally<?> find(long id) {
        if (!isOwn(id)) {
            throw new DispatcheryException("a task added to an accumulator of another cluster; make one with this one");
        }
        WeakReference<Tally<?>> reference = tallies.get(id);
        return reference == null ? null : reference.get();
    }
}
