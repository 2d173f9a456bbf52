package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.Event;
import java.util.ArrayList;
import java.util.List;

/** What a stage's attempts threw, grouped by stack trace. Past a limit, the first and the latest are kept. */
final class Errors extends Recent.Value {
    private static final int MOST_GROUPS = 16;
    private static final int MOST_ATTEMPTS = 10;

    final Origin origin;
    final List<Group> groups = new ArrayList<>();

    /** The sequence orders the throws of different groups. */
    private record Throw(long sequence, int partition, int number, String executor, String lastLines) {
        Json json() {
            return new Json()
                    .put("sequence", sequence)
                    .put("partition", partition)
                    .put("number", number)
                    .put("executor", executor)
                    .put("lastLines", lastLines);
        }
    }

    /** The attempts that threw one stack trace. */
    static final class Group {
        private final long stage;
        private final String stackTrace;
        private final List<Throw> attempts = new ArrayList<>();
        private long count;

        private Group(long stage, String stackTrace) {
            this.stage = stage;
            this.stackTrace = stackTrace;
        }

        long latest() {
            return attempts.get(attempts.size() - 1).sequence();
        }

        Json json() {
            return new Json()
                    .put("stage", stage)
                    .put("stackTrace", stackTrace)
                    .put("count", count)
                    .put("attempts", attempts.stream().map(Throw::json).toList());
        }
    }

    Errors(Origin origin) {
        this.origin = origin;
    }

    void add(long sequence, Event.AttemptThrew event) {
        Group group = groupOf(Text.stackTrace(event.stackTrace()));
        AttemptInfo attempt = event.attempt();
        String executor = Text.name(attempt.executorId());
        String lastLines = Text.end(String.join("\n", event.lastLines()));
        append(
                group.attempts,
                new Throw(sequence, attempt.partition(), attempt.number(), executor, lastLines),
                MOST_ATTEMPTS);
        group.count++;
    }

    @Override
    long bytes() {
        long bytes = 300;
        for (Group group : groups) {
            bytes += 200 + Text.bytes(group.stackTrace);
            for (Throw attempt : group.attempts) {
                bytes += 150 + Text.bytes(attempt.executor()) + Text.bytes(attempt.lastLines());
            }
        }
        return bytes;
    }

    @Override
    boolean active() {
        return false;
    }

    private Group groupOf(String stackTrace) {
        for (Group group : groups) {
            if (group.stackTrace.equals(stackTrace)) {
                return group;
            }
        }
        Group group = new Group(origin.stage(), stackTrace);
        append(groups, group, MOST_GROUPS);
        return group;
    }

    private static <T> void append(List<T> items, T item, int most) {
        items.add(item);
        if (items.size() > most) {
            items.remove(most / 2);
        }
    }
}
