package io.dispatchery.console.log;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a line's fields into its event. Unknown fields and metrics are passed over. */
final class EventDecoder {
    /** The largest whole number that every JSON reader holds exactly; as a time, it is in the year 2255. */
    private static final long LATEST_MICROS = (1L << 53) - 1;

    private static final Metric[] METRICS = Metric.values();

    private EventDecoder() {}

    /** A kind of event that this release does not know counts as lost, so that its absence shows. */
    static Event decode(Fields line) {
        Instant time = Instant.EPOCH.plus(line.number("time", LATEST_MICROS), ChronoUnit.MICROS);
        return switch (line.text("event")) {
            case "AttemptLaunched" -> new Event.AttemptLaunched(time, attempt(line));
            case "AttemptEnded" ->
                new Event.AttemptEnded(
                        time,
                        attempt(line),
                        line.constant("status", AttemptStatus.class),
                        line.textOrEmpty("reason"),
                        measurements(line));
            case "RangeLaunched" -> new Event.RangeLaunched(time, attempt(line), rangeCount(line));
            case "RangeEnded" ->
                new Event.RangeEnded(
                        time,
                        attempt(line),
                        rangeCount(line),
                        line.constant("status", AttemptStatus.class),
                        line.textOrEmpty("reason"),
                        measurements(line));
            case "ApplicationStarted" ->
                new Event.ApplicationStarted(
                        time, line.text("application"), line.text("name"), line.map("settings", Fields::text));
            case "ApplicationEnded" -> new Event.ApplicationEnded(time);
            case "ExecutorAdded" -> new Event.ExecutorAdded(time, executor(line));
            case "ExecutorRemoved" -> new Event.ExecutorRemoved(time, line.text("executor"), line.text("reason"));
            case "ExecutorReported" -> report(time, line);
            case "JobStarted" ->
                new Event.JobStarted(
                        time,
                        line.number("job"),
                        line.text("name"),
                        line.list("stages", Fields.class).stream()
                                .map(EventDecoder::stage)
                                .toList(),
                        line.has("properties") ? line.map("properties", Fields::text) : Map.of());
            case "JobWaiting" -> new Event.JobWaiting(time, line.number("job"), line.text("reason"));
            case "JobEnded" ->
                new Event.JobEnded(
                        time,
                        line.number("job"),
                        line.constant("status", JobStatus.class),
                        line.textOrEmpty("reason"),
                        line.textOrEmpty("stackTrace"));
            case "StageStarted" ->
                new Event.StageStarted(time, line.number("job"), stage(line), line.count("partitionsToRun"));
            case "StageEnded" -> new Event.StageEnded(time, line.number("stage"), line.flag("complete"));
            case "AttemptThrew" ->
                new Event.AttemptThrew(
                        time, attempt(line), line.text("stackTrace"), line.list("lastLines", String.class));
            case "AttemptStack" ->
                new Event.AttemptStack(
                        time,
                        attempt(line),
                        line.number("runNanos"),
                        line.text("state"),
                        line.list("frames", String.class));
            case "StageSampled" -> samples(time, line);
            case "OutputPrinted" -> output(time, line);
            case "EventsLost" -> new Event.EventsLost(time, line.number("count", Long.MAX_VALUE));
            case Format.HEADER -> throw new IllegalArgumentException("a second log begins here");
            default -> new Event.EventsLost(time, 1);
        };
    }

    private static AttemptInfo attempt(Fields line) {
        return AttemptInfo.builder(line.number("attempt"))
                .jobId(line.number("job"))
                .stageId(line.number("stage"))
                .partition(line.count("partition"))
                .number(line.has("number") ? line.count("number") : 0)
                .executorId(line.text("executor"))
                .purpose(
                        line.has("purpose")
                                ? line.constant("purpose", AttemptInfo.Purpose.class)
                                : AttemptInfo.Purpose.FIRST)
                .build();
    }

    private static int rangeCount(Fields line) {
        return (int) line.number("count", 1, Integer.MAX_VALUE - line.count("partition"));
    }

    private static Measurements measurements(Fields line) {
        Fields metrics = line.object("metrics");
        long[] standard = new long[METRICS.length];
        for (int i = 0; i < standard.length; i++) {
            String key = Format.key(METRICS[i]);
            standard[i] = metrics.has(key) ? metrics.number(key) : 0;
        }
        return Measurements.of(standard, line.has("custom") ? line.map("custom", Fields::number) : Map.of());
    }

    private static ExecutorInfo executor(Fields line) {
        return ExecutorInfo.builder(line.text("executor"))
                .host(line.text("host"))
                .address(line.text("address"))
                .processId(line.number("processId"))
                .cores(line.count("cores"))
                .memoryBytes(line.number("memoryBytes"))
                .resources(line.map("resources", (resources, name) -> resources.list(name, String.class)))
                .labels(line.map("labels", Fields::text))
                .log(line.text("log"))
                .build();
    }

    private static Event report(Instant time, Fields line) {
        Map<Long, Measurements> attempts = new LinkedHashMap<>();
        for (Fields attempt : line.list("attempts", Fields.class)) {
            attempts.put(attempt.number("attempt"), measurements(attempt));
        }
        return new Event.ExecutorReported(time, line.text("executor"), line.number("usedMemoryBytes"), attempts);
    }

    private static Event samples(Instant time, Fields line) {
        Map<List<String>, Integer> stacks = new LinkedHashMap<>();
        for (Fields stack : line.list("stacks", Fields.class)) {
            stacks.put(stack.list("methods", String.class), stack.count("count"));
        }
        return new Event.StageSampled(time, line.number("stage"), stacks);
    }

    private static Event output(Instant time, Fields line) {
        String executor = line.text("executor");
        List<OutputLine> lines = line.list("lines", Fields.class).stream()
                .map(printed -> outputLine(executor, printed))
                .toList();
        return new Event.OutputPrinted(time, executor, lines, line.number("omitted", Long.MAX_VALUE));
    }

    private static OutputLine outputLine(String executor, Fields line) {
        String text = line.text("text");
        if (!line.has("attempt")) {
            return new OutputLine(executor, OutputLine.NONE, OutputLine.NONE, OutputLine.NONE, OutputLine.NONE, text);
        }
        return new OutputLine(
                executor,
                line.number("job"),
                line.number("stage"),
                line.count("partition"),
                line.number("attempt"),
                text);
    }

    private static StageInfo stage(Fields stage) {
        return new StageInfo(
                stage.number("stage"),
                stage.text("name"),
                stage.text("kind"),
                stage.count("partitions"),
                stage.list("inputs", Long.class),
                stage.has("cores") ? stage.count("cores") : 1);
    }
}
