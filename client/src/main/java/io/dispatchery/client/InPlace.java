package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.task.shuffle.HashAgreement;
import io.dispatchery.task.shuffle.HashPartition;
import io.dispatchery.task.shuffle.HashShuffle;
import io.dispatchery.task.shuffle.KeyStrategy;
import io.dispatchery.task.shuffle.PairReader;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets a keyed step read records that are in its partitions already, with no shuffle. Equal keys are still sure to
 * meet: each task checks that its keys belong where they are, and the driver checks that all tasks hashed them alike.
 *
 * @param hashings brings the tasks' reports to the driver, and fails the job if they differ
 */
record InPlace<K>(
        @Nullable KeyStrategy<? super K> strategy,
        int partitions,
        Accumulator<Map<String, String>, HashAgreement> hashings)
        implements Serializable {
    /** The step must also {@linkplain #report report} before it gives a record. */
    static <K> InPlace<K> plan(
            Session session, Planner planner, @Nullable KeyStrategy<? super K> strategy, int partitions) {
        Accumulator<Map<String, String>, HashAgreement> hashings = session.accumulators()
                .create("hashings", HashAgreement::new, HashAgreement::check, HashAgreement::merge);
        planner.keep(hashings);
        return new InPlace<>(strategy, partitions, hashings);
    }

    /** The records of a fragment that runs in the reader's stage. */
    static <K, V> PairReader<K, V> reader(Operator<Pair<K, V>> source, Partition partition) throws Exception {
        Iterator<Pair<K, V>> pairs = source.pull(partition);
        return new PairReader<>() {
            @Override
            public boolean next() {
                if (!pairs.hasNext()) {
                    return false;
                }
                Pair<K, V> pair = requireNonNull(pairs.next());
                return found(pair.key(), pair.value());
            }
        };
    }

    /** A fragment that gives what the shuffle would make of these records. */
    <V, R> Fragment<Pair<K, R>> instead(
            String step, String label, Fragment<Pair<K, V>> records, HashShuffle<K, V, R> shuffle) {
        Operator<Pair<K, R>> operator = new Step<>(label, this, records.operator(), shuffle);
        return Fragment.source(step, operator, partitions, records.inputs()).holding(records);
    }

    HashPartition<K> open(Partition partition) {
        return new HashPartition<>(
                partition.context(), partition.serializer(), strategy, partition.index(), partitions);
    }

    /** Reports how the partition has hashed its keys. Call it once the partition has consumed its inputs. */
    void report(HashPartition<K> partition) {
        Map<String, String> report = partition.hashings();
        if (!report.isEmpty()) {
            hashings.add(new HashMap<>(report));
        }
    }

    private record Step<K, V, R>(
            String step, InPlace<K> place, Operator<Pair<K, V>> source, HashShuffle<K, V, R> shuffle)
            implements ShuffleSteps.Reading<K, R> {
        @Override
        public PairReader<K, R> open(Partition partition) throws Exception {
            HashPartition<K> hashed = place.open(partition);
            PairReader<K, R> results = shuffle.inPlace(hashed, reader(source, partition.readAhead()));
            place.report(hashed);
            return results;
        }
    }
}
