package io.dispatchery.console.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What ran where during a period. A stage with too many attempts shows as the spans in which each executor was busy
 * with it, under its notable attempts: a mere sample would look like idleness. Where the stages are too many as well, spans
 * merge across them.
 */
final class Timeline {
    /** An attempt is long enough to see if it takes one part in this many of the period. */
    private static final int VISIBLE_SHARE = 100;

    /** One attempt. */
    record Bar(Attempt attempt, String stageName, boolean straggler) {}

    /** Many attempts, of one stage or of several. */
    record Band(@Nullable Long stage, String stageName, String executor, Activity.Span span) {}

    final long from;
    final long to;
    final List<Bar> bars = new ArrayList<>();
    final List<Band> bands = new ArrayList<>();

    /** Holds about {@code most} attempts, and as many bands and notable attempts again. */
    Timeline(Collection<StageState> stages, BusySpans forgotten, Running running, long from, long to, int most) {
        this.from = from;
        this.to = to;
        List<StageState> latestFirst = new ArrayList<>(stages);
        latestFirst.removeIf(stage -> stage.start > to);
        latestFirst.sort(Comparator.comparing(StageState::active)
                .thenComparingLong(stage -> stage.end)
                .reversed());
        for (StageState stage : latestFirst) {
            if (bars.size() + bands.size() > 2L * most) {
                summarize(latestFirst, running, most);
                break;
            }
            add(stage, running, most);
        }
        forgotten.forEach(this::addMerged);
        bars.sort(Comparator.comparingLong(bar -> bar.attempt().start));
    }

    /** Lists the executors that ran something in this timeline, and those that were there and did not. */
    List<ExecutorState> executors(Application application) {
        Set<String> used = new HashSet<>();
        bars.forEach(bar -> used.add(bar.attempt().executor));
        bands.forEach(band -> used.add(band.executor()));
        return application.executors.values().stream()
                .filter(executor -> executor.cores > 0)
                .filter(executor -> used.contains(executor.id)
                        || (executor.added <= to && (executor.active() || executor.removed >= from)))
                .sorted(Comparator.comparingLong(executor -> executor.added))
                .toList();
    }

    Json json(Application application) {
        return new Json()
                .put("from", from)
                .put("to", to)
                .put(
                        "executors",
                        executors(application).stream()
                                .map(ExecutorState::summary)
                                .toList())
                .put("attempts", bars.stream().map(Timeline::json).toList())
                .put("spans", bands.stream().map(Timeline::json).toList());
    }

    private void add(StageState stage, Running running, int most) {
        List<Band> busy = new ArrayList<>();
        for (Activity activity : stage.activities()) {
            for (Activity.Span span : activity.spans()) {
                if (shows(span)) {
                    busy.add(new Band(stage.id, stage.name, activity.executor, span));
                }
            }
        }
        List<Attempt> attempts = within(running.of(stage));
        if (!busy.isEmpty()) {
            List<Attempt> all = stage.sample.complete() ? within(stage.sample.all()) : List.of();
            if (stage.sample.complete() && bars.size() + all.size() <= most) {
                attempts.addAll(all);
            } else {
                bands.addAll(busy);
                attempts.addAll(within(stage.sample.notable()));
            }
        }
        for (Attempt attempt : attempts) {
            bars.add(new Bar(attempt, stage.name, stage.isStraggler(attempt)));
        }
    }

    /** Replaces what it holds with merged spans, under the attempts that run, are unusual or are long enough to see. */
    private void summarize(List<StageState> stages, Running running, int most) {
        bars.clear();
        bands.clear();
        BusySpans busy = new BusySpans();
        for (StageState stage : stages) {
            for (Activity activity : stage.activities()) {
                activity.spans().stream().filter(this::shows).forEach(span -> busy.add(activity.executor, span));
            }
            List<Attempt> attempts = within(running.of(stage));
            attempts.addAll(within(stage.sample.notable()));
            for (Attempt attempt : attempts) {
                boolean visible = attempt.end - attempt.start > (to - from) / VISIBLE_SHARE;
                if (bars.size() < most && (visible || !attempt.ordinary())) {
                    bars.add(new Bar(attempt, stage.name, stage.isStraggler(attempt)));
                }
            }
        }
        busy.forEach(this::addMerged);
    }

    private void addMerged(String executor, Activity.Span span) {
        if (shows(span)) {
            bands.add(new Band(null, "several stages", executor, span));
        }
    }

    private boolean shows(Activity.Span span) {
        return span.end() >= from && span.start() <= to;
    }

    private List<Attempt> within(Collection<Attempt> attempts) {
        List<Attempt> found = new ArrayList<>(attempts);
        found.removeIf(attempt -> !attempt.overlaps(from, to));
        return found;
    }

    private static Json json(Bar bar) {
        return bar.attempt().json(bar.straggler());
    }

    private static Json json(Band band) {
        return new Json()
                .put("stage", band.stage())
                .put("executor", band.executor())
                .put("start", band.span().start())
                .put("end", band.span().end())
                .put("attempts", band.span().attempts());
    }
}
