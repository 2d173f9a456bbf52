package io.dispatchery.client;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableFunction;
import java.lang.ref.WeakReference;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The value of one accumulator, on the driver. Thread-safe. */
final class Tally<A> {
    private final SerializableBiFunction<A, A, A> merge;
    private final Driver driver;

    /** What stages added that a later job may report again, by their ids. */
    private final Map<Long, Share<A>> replaceable = new LinkedHashMap<>();

    /** All replaceable shares in one, so that reading the value does not visit them. Null when it must be made again. */
    private @Nullable Reduction<A> merged;

    private int sweepAtSize = 16;
    private A settled;

    Tally(A zero, SerializableBiFunction<A, A, A> merge, Driver driver) {
        this.settled = zero;
        this.merge = merge;
        this.driver = driver;
    }

    /** A copy, so that neither the caller nor a merge that works in place can change the tally. */
    synchronized A value() throws Exception {
        if (merged == null) {
            Reduction<A> all = new Reduction<>(merge);
            for (Share<A> share : replaceable.values()) {
                all.accept(copyOf(share.value()));
            }
            merged = all;
        }
        return merged.isEmpty() ? copyOf(settled) : merge.apply(copyOf(settled), copyOf(merged.value()));
    }

    private A copyOf(A value) {
        return copyOf(value, driver);
    }

    static <A> A copyOf(A value, Driver driver) {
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
            if (replaceable.remove(report.stageId()) != null) {
                merged = null;
            }
            if (sum.isEmpty()) {
                return;
            }
            if (report.lasting() || report.edition() > 0) {
                add(report, sum.value());
            } else {
                settled = merge.apply(settled, sum.value());
            }
        }
    }

    private void add(JobResult.StageUpdates report, A value) throws Exception {
        if (replaceable.size() >= sweepAtSize) {
            settleUnreachableStages();
            sweepAtSize = 2 * replaceable.size() + 16;
        }
        replaceable.put(report.stageId(), new Share<>(new WeakReference<>(report.stage()), value));
        if (merged != null) {
            merged.accept(copyOf(value));
        }
    }

    /** No job can include a stage that nothing refers to, so its share is final. */
    private void settleUnreachableStages() throws Exception {
        for (Iterator<Share<A>> shares = replaceable.values().iterator(); shares.hasNext(); ) {
            Share<A> share = shares.next();
            if (share.stage().refersTo(null)) {
                settled = merge.apply(settled, share.value());
                shares.remove();
                merged = null;
            }
        }
    }

    private record Share<A>(WeakReference<Stage> stage, A value) {}
}
