package io.dispatchery.api.metrics;

import java.util.AbstractMap;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;

/** Standard metrics with no boxes, since every attempt has some and few are ever read as a map. */
@SuppressWarnings("EnumOrdinal") // The ordinals index an array that never leaves this class.
final class MetricArray extends AbstractMap<Metric, Long> {
    private static final Metric[] METRICS = Metric.values();

    private final long[] values;

    MetricArray(long[] values) {
        this.values = Arrays.copyOf(values, METRICS.length);
    }

    long[] toArray() {
        // Until the optimizing compiler gets here, clone() is a native call.
        return Arrays.copyOf(values, values.length);
    }

    long value(Metric metric) {
        return values[metric.ordinal()];
    }

    @Override
    public boolean isEmpty() {
        for (long value : values) {
            if (value != 0) {
                return false;
            }
        }
        return true;
    }

    @Override
    public Set<Map.Entry<Metric, Long>> entrySet() {
        Map<Metric, Long> map = new EnumMap<>(Metric.class);
        for (Metric metric : METRICS) {
            if (value(metric) != 0) {
                map.put(metric, value(metric));
            }
        }
        return Collections.unmodifiableMap(map).entrySet();
    }
}
