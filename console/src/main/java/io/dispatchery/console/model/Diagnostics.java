package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.OutputLine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the user's code printed and threw, and where it spent its time, by stage. Each kind has a budget of its own, so
 * that a job that prints much pushes out no error.
 */
final class Diagnostics {
    private static final int BUDGET = 4 << 20;
    private static final int LINES_LISTED = 500;
    private static final int ERRORS_LISTED = 50;

    private final Recent<Output> outputs = new Recent<>(BUDGET);
    private final Recent<Errors> errors = new Recent<>(BUDGET);
    private final Recent<Stacks> stacks = new Recent<>(BUDGET);
    private final Recent<Profile> profiles = new Recent<>(BUDGET);
    private final Function<String, @Nullable ExecutorState> executors;
    private long sequence;

    Diagnostics(Function<String, @Nullable ExecutorState> executors) {
        this.executors = executors;
    }

    /** Passes over the events of other kinds. */
    void add(long time, Event event) {
        if (event instanceof Event.OutputPrinted printed) {
            printed(time, printed);
        } else if (event instanceof Event.AttemptThrew threw) {
            Origin origin = new Origin(threw.attempt().jobId(), threw.attempt().stageId());
            Errors value = find(errors, origin, () -> new Errors(origin));
            value.add(sequence++, threw);
            errors.put(origin, value);
        } else if (event instanceof Event.AttemptStack stack) {
            Stacks value = find(stacks, stack.attempt().stageId(), () -> new Stacks(this::isRunning));
            value.add(time, stack);
            stacks.put(stack.attempt().stageId(), value);
        } else if (event instanceof Event.StageSampled sampled) {
            Profile value = find(profiles, sampled.stageId(), Profile::new);
            sampled.stacks().forEach(value::add);
            profiles.put(sampled.stageId(), value);
        }
    }

    /** The latest lines that match. The counts of missing lines are those of the whole scope. */
    Json output(Scope scope, LineFilter filter) {
        List<Output> found = outputs.values().stream()
                .filter(output -> scope.includes(output.origin))
                .toList();
        List<Output.Line> lines = found.stream()
                .flatMap(output -> output.lines.stream())
                .filter(filter::matches)
                .sorted(Comparator.comparingLong(Output.Line::sequence))
                .toList();
        return new Json()
                .put("matches", lines.size())
                .put("omitted", found.stream().mapToLong(each -> each.omitted).sum())
                .put(
                        "forgotten",
                        found.stream().mapToLong(each -> each.forgotten).sum())
                .put(
                        "lines",
                        lines.stream()
                                .skip(Math.max(0, lines.size() - LINES_LISTED))
                                .map(Output.Line::json)
                                .toList());
    }

    /** The distinct stack traces, the one that was thrown last first. */
    Json errors(Scope scope) {
        return new Json()
                .put(
                        "errors",
                        errors.values().stream()
                                .filter(each -> scope.includes(each.origin))
                                .flatMap(each -> each.groups.stream())
                                .sorted(Comparator.comparingLong(Errors.Group::latest)
                                        .reversed())
                                .limit(ERRORS_LISTED)
                                .map(Errors.Group::json)
                                .toList());
    }

    /** The stacks of the attempts that run, and then of the longest that have ended. */
    List<Json> stacks(StageState stage, List<Attempt> running, int most) {
        Stacks value = stacks.get(stage.id);
        if (value == null) {
            return List.of();
        }
        List<Attempt> attempts = new ArrayList<>(stage.sample.notable());
        attempts.sort(Comparator.comparingLong(attempt -> attempt.start - attempt.end));
        attempts.addAll(0, running);
        return attempts.stream()
                .filter(attempt -> value.has(attempt.id))
                .limit(most)
                .map(attempt -> value.addTo(stage.json(attempt), attempt.id))
                .toList();
    }

    @Nullable
    Profile profile(StageState stage) {
        return profiles.get(stage.id);
    }

    /** An executor does not say whose lines it left out, so they count for the stage that it prints most for. */
    private void printed(long time, Event.OutputPrinted event) {
        Map<Origin, Integer> counts = new HashMap<>();
        for (OutputLine line : event.lines()) {
            Origin origin = new Origin(line.jobId(), line.stageId());
            Output output = find(outputs, origin, () -> new Output(origin));
            output.add(sequence++, time, line);
            outputs.put(origin, output);
            counts.merge(origin, 1, Integer::sum);
        }
        ExecutorState executor = executors.apply(event.executorId());
        if (executor == null) {
            return;
        }
        if (!counts.isEmpty()) {
            executor.printsFor = Collections.max(counts.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
        }
        Output output = executor.printsFor == null ? null : outputs.get(executor.printsFor);
        if (output != null) {
            output.omitted += event.omitted();
        }
    }

    private boolean isRunning(AttemptInfo attempt) {
        ExecutorState executor = executors.apply(attempt.executorId());
        return executor != null && executor.reported(attempt.id()) != null;
    }

    private static <V extends Recent.Value> V find(Recent<V> values, Object key, Supplier<V> fresh) {
        return Objects.requireNonNullElseGet(values.get(key), fresh);
    }
}
