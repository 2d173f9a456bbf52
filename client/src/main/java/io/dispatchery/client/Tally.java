package io.dispatchery.client;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableFunction;
import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The value of one accumulator, on the driver. Thread-safe. */
final class Tally<A> {
    private final SerializableBiFunction<A, A, A> merge;
    private final Driver driver;

    /** What stages added that a later job may report again, by their ids. */
    private final Map<Long, Share<A>> replaceable = new LinkedHashMap<>();

    private A settled;

    Tally(A zero, SerializableBiFunction<A, A, A> merge, Driver driver) {
        this.settled = zero;
        this.merge = merge;
        this.driver = driver;
    }

    /** A copy, so that neither the caller nor a merge that works in place can change the tally. */
    synchronized A value() throws Exception {
        A total = copyOf(settled);
        for (Share<A> share : replaceable.values()) {
            for (A value : share.values()) {
                total = merge.apply(total, copyOf(value));
            }
        }
        return total;
    }

    private A copyOf(A value) {
        return LoaderSearch.from(driver.jobClassLoader(), loader -> {
            try (Serializer.Codec codec = driver.serializer(loader).codec()) {
                return Records.capture(value, codec);
            }
        });
    }

    synchronized A update(SerializableFunction<A, A> change) throws Exception {
        settled = change.apply(settled);
        return settled;
    }

    /** Counts all that a stage's attempts added, in place of whatever was reported for that stage before. */
    @SuppressWarnings({"unchecked", "NullAway"}) // Attempts encode an A, which may be null.
    void count(JobResult.StageUpdates report, List<byte[]> updates, Serializer serializer) throws Exception {
        Reduction<A> sum = new Reduction<>(merge);
        for (byte[] update : updates) {
            sum.accept((A) serializer.deserialize(update));
        }
        synchronized (this) {
            settleUnreachableStages();
            if (report.lasting() || report.edition() > 0) {
                // Each job is counted on its caller's thread, so an earlier edition may come after a later one.
                replaceable.merge(
                        report.stageId(),
                        new Share<>(
                                new WeakReference<>(report.stage()),
                                report.edition(),
                                updates.isEmpty() ? List.of() : Collections.singletonList(sum.value())),
                        (known, given) -> given.edition() > known.edition() ? given : known);
            } else {
                settled = merge.apply(settled, sum.value());
            }
        }
    }

    /** No job can include a stage that nothing refers to, so its share is final. */
    private void settleUnreachableStages() throws Exception {
        for (Iterator<Share<A>> shares = replaceable.values().iterator(); shares.hasNext(); ) {
            Share<A> share = shares.next();
            if (share.stage().refersTo(null)) {
                for (A value : share.values()) {
                    settled = merge.apply(settled, value);
                }
                shares.remove();
            }
        }
    }

    /** It has one value, or none if the stage added nothing. */
    private record Share<A>(WeakReference<Stage> stage, long edition, List<A> values) {}
}
