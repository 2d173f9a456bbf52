package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.metrics.Metric;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One stage, across the jobs that share it, or the stages of all calls of one function. */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
final class StageState extends Recent.Value {
    private static final int MOST_EXECUTORS = 5_000;
    private static final int MOST_INPUTS = 1_000;
    private static final int MOST_CUSTOM = 100;
    private static final int STRAGGLER_FACTOR = 4;
    private static final long STRAGGLER_MARGIN_NANOS = 250_000_000;
    private static final long COLD_MARGIN_NANOS = 3_000_000_000L;

    enum Status {
        PENDING,
        RUNNING,
        COMPLETE,
        STOPPED
    }

    final long id;
    final String name;
    final int cores;
    final StageProgress progress;
    final Sample sample;
    long job = Functions.NO_JOB;
    Status status = Status.PENDING;
    long start;
    long end;

    private final String kind;
    private final List<Long> inputs;
    private final Launches launches = new Launches();
    private final Map<String, Activity> activities = new LinkedHashMap<>();
    private final Map<String, Long> custom = new TreeMap<>();
    private final long[] byStatus = new long[AttemptStatus.values().length];
    private final long[] byPurpose = new long[AttemptInfo.Purpose.values().length];
    private final long[] sums = new long[Metrics.COUNT];
    private long ownBytes;
    private long roundStart;
    private long earlierRounds;

    StageState(StageInfo info, int sampleSize) {
        id = info.id();
        name = Text.name(info.name());
        cores = info.cores();
        sample = new Sample(sampleSize);
        kind = Text.name(info.kind());
        inputs = List.copyOf(
                info.inputs().subList(0, Math.min(MOST_INPUTS, info.inputs().size())));
        progress = new StageProgress(info.partitions());
        ownBytes = 1_600 + Text.bytes(name) + Text.bytes(kind) + 24L * inputs.size();
    }

    void started(long time, int partitionsToRun) {
        start = status == Status.PENDING ? time : start;
        roundStart = active() ? roundStart : time;
        status = Status.RUNNING;
        progress.started(partitionsToRun);
    }

    void ended(long time, boolean complete) {
        start = status == Status.PENDING ? time : start;
        earlierRounds = duration(time);
        end = time;
        status = complete ? Status.COMPLETE : Status.STOPPED;
        progress.ended(complete);
    }

    void launched(Launch first, int count) {
        progress.launched(first.info(), count);
        launches.add(first, count);
    }

    /** The metrics are the event's sums. */
    void attemptsEnded(long time, Event.RangeEnded event, long[] metrics) {
        AttemptInfo info = event.first();
        int count = event.count();
        progress.attemptsEnded(info, count, event.status());
        Launch launch = launches.remove(info, count);
        if (event.status() == AttemptStatus.RETURNED) {
            return;
        }
        byStatus[event.status().ordinal()] += count;
        byPurpose[info.purpose().ordinal()] += count;
        for (int i = 0; i < Metrics.COUNT; i++) {
            sums[i] += metrics[i];
        }
        if (event.status() == AttemptStatus.SUCCEEDED && !event.sums().custom().isEmpty()) {
            event.sums().custom().forEach(this::addCustom);
        }
        long[] means = count == 1 ? metrics : event.sums().share(0, 1, count).toArray();
        long run = metrics[Metric.RUN_NANOS.ordinal()] / 1000;
        // The mean wait is that of the middle of a range.
        long queue = Math.max(0, means[Metric.QUEUE_NANOS.ordinal()] / 1000 - (run - run / count) / 2);
        if (launch == null) {
            launch = new Launch(info, time - run - queue, false);
        }
        Activity activity = activity(Text.name(info.executorId()));
        // Outcomes travel in batches, so the executor's own clock places an attempt better than the event's time does.
        long begin = launch.time() + queue;
        long finish = metrics[Metric.RUN_NANOS.ordinal()] == 0 ? time : Math.min(time, begin + run);
        String reason = event.status() == AttemptStatus.SUCCEEDED ? "" : Text.reason(event.reason());
        Attempts attempts = new Attempts(
                launch, count, activity.executor, event.status(), reason, Math.min(begin, finish), finish, means);
        sample.add(attempts);
        ownBytes -= activity.bytes();
        activity.add(attempts, metrics);
        ownBytes += activity.bytes();
    }

    /** Call this when the ends of the stage's attempts may be among the lost events. */
    void forgetLaunches() {
        launches.clear();
    }

    Collection<Launch> launches() {
        return launches.all();
    }

    Collection<Activity> activities() {
        return activities.values();
    }

    /** Whether it ran far longer than the median success. With no success to compare with, none did. */
    boolean isStraggler(Attempt attempt) {
        long run = attempt.get(Metric.RUN_NANOS);
        long margin = attempt.cold ? COLD_MARGIN_NANOS : STRAGGLER_MARGIN_NANOS;
        if (run <= margin) {
            return false;
        }
        long median = sample.medians()[Metric.RUN_NANOS.ordinal()];
        return median > 0 && run / STRAGGLER_FACTOR > median && run - median > margin;
    }

    Json json(Attempt attempt) {
        return attempt.json(isStraggler(attempt));
    }

    Json json(long now) {
        Json attempts = new Json();
        for (AttemptStatus each : AttemptStatus.values()) {
            attempts.put(each.name(), each == AttemptStatus.RETURNED ? null : byStatus[each.ordinal()]);
        }
        Json purposes = new Json();
        for (AttemptInfo.Purpose each : AttemptInfo.Purpose.values()) {
            purposes.put(each.name(), byPurpose[each.ordinal()]);
        }
        return new Json()
                .put("stage", id)
                .put("job", job == Functions.NO_JOB ? null : job)
                .put("name", name)
                .put("kind", kind)
                .put("inputs", inputs)
                .put("cores", cores)
                .put("status", status)
                .put("start", status == Status.PENDING ? null : start)
                .put("end", status == Status.PENDING || status == Status.RUNNING ? null : end)
                .put("duration", duration(now))
                .put("partitions", progress.partitions())
                .put("done", progress.done())
                .put("byStatus", attempts)
                .put("byPurpose", purposes)
                .put("sums", Metrics.json(sums))
                .put("custom", new TreeMap<>(custom))
                .put("spread", sample.spread())
                .put("sampled", !sample.complete())
                .put("straggler", tellingStraggler().map(this::json).orElse(null))
                .put(
                        "lastFailure",
                        sample.failures().isEmpty()
                                ? null
                                : json(sample.failures().getLast()));
    }

    @Override
    long bytes() {
        return ownBytes + launches.bytes() + sample.bytes();
    }

    @Override
    boolean active() {
        return status == Status.RUNNING;
    }

    /** The duration leaves out the pauses between the stage's first run and its recomputations. */
    private long duration(long now) {
        return earlierRounds + (active() ? now - roundStart : 0);
    }

    /** One that skew explains, or else the slowest. */
    private Optional<Attempt> tellingStraggler() {
        long usualBytes = sample.medians()[Metric.BYTES_IN.ordinal()];
        Stream<Attempt> skewed = sample.largest().stream()
                .limit(1)
                .filter(attempt -> attempt.get(Metric.BYTES_IN) / STRAGGLER_FACTOR > usualBytes);
        return Stream.concat(skewed, sample.slowest().stream())
                .filter(this::isStraggler)
                .findFirst();
    }

    private Activity activity(String executor) {
        Activity activity = activities.get(executor);
        if (activity == null) {
            String key = activities.size() < MOST_EXECUTORS ? executor : "others";
            activity = activities.get(key);
            if (activity == null) {
                activity = new Activity(key);
                activities.put(key, activity);
                ownBytes += activity.bytes();
            }
        }
        return activity;
    }

    private void addCustom(String key, long amount) {
        String clipped = Text.name(key);
        if (custom.containsKey(clipped)) {
            custom.merge(clipped, amount, Long::sum);
        } else if (custom.size() < MOST_CUSTOM) {
            custom.put(clipped, amount);
            ownBytes += 120 + Text.bytes(clipped);
        }
    }
}
