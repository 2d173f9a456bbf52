package io.dispatchery.console.model;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * When each executor was busy, with whatever stages, in a bounded number of spans. Spans that start in the same period
 * merge, and the period doubles as often as that takes.
 */
final class BusySpans {
    private static final int MOST = 3_000;

    /** In microseconds, about two weeks. Spans that are still too many belong to too many executors. */
    private static final long LONGEST_PERIOD = 1L << 40;

    private Map<Key, Activity.Span> spans = new HashMap<>();
    private long period = 1;

    private record Key(String executor, long period) {}

    void add(StageState stage) {
        for (Activity activity : stage.activities()) {
            activity.spans().forEach(span -> add(activity.executor, span));
        }
    }

    void add(String executor, Activity.Span span) {
        while (spans.size() >= MOST && period < LONGEST_PERIOD) {
            period *= 2;
            Map<Key, Activity.Span> finer = spans;
            spans = new HashMap<>();
            finer.forEach((key, each) -> merge(key.executor(), each));
        }
        merge(executor, span);
    }

    void forEach(BiConsumer<String, Activity.Span> action) {
        spans.forEach((key, span) -> action.accept(key.executor(), span));
    }

    private void merge(String executor, Activity.Span span) {
        Key key = new Key(executor, span.start() / period);
        if (spans.size() < MOST || spans.containsKey(key)) {
            spans.merge(key, span, Activity.Span::join);
        }
    }
}
