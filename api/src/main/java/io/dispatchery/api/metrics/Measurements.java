package io.dispatchery.api.metrics;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/**
 * The metrics of an attempt at one moment.
 *
 * @param standard those that are not zero
 */
public record Measurements(Map<Metric, Long> standard, Map<String, Long> custom) {
    public static final Measurements NONE = new Measurements(Map.of(), Map.of());

    /** Copies the standard metrics from an array that is in the order of {@link Metric#values}. */
    public static Measurements of(long[] standard, Map<String, Long> custom) {
        return new Measurements(new MetricArray(standard), custom);
    }

    /** The standard metrics in a new array, in the order of {@link Metric#values}. */
    public long[] toArray() {
        return standard instanceof MetricArray array
                ? array.toArray()
                : Arrays.stream(Metric.values()).mapToLong(this::get).toArray();
    }

    /**
     * Takes these as the sums of {@code count} attempts, and returns the even share of those from {@code from} to before
     * {@code to}. The shares of all the attempts add up to the sums exactly.
     */
    public Measurements share(int from, int to, int count) {
        if (to - from == count || (standard.isEmpty() && custom.isEmpty())) {
            return this;
        }
        long[] shares = toArray();
        for (int i = 0; i < shares.length; i++) {
            shares[i] = shares[i] == 0 ? 0 : share(shares[i], from, to, count);
        }
        if (custom.isEmpty()) {
            return of(shares, custom);
        }
        Map<String, Long> customShares = new TreeMap<>(custom);
        customShares.replaceAll((name, sum) -> share(sum, from, to, count));
        return of(shares, customShares);
    }

    /** The first attempts each get one of what does not divide. */
    private static long share(long sum, int from, int to, int count) {
        int rest = Math.floorMod(sum, count);
        return Math.floorDiv(sum, count) * (to - from) + Math.min(to, rest) - Math.min(from, rest);
    }

    public long get(Metric metric) {
        return standard instanceof MetricArray array ? array.value(metric) : standard.getOrDefault(metric, 0L);
    }
}
