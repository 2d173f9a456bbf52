package example.etl;

import io.dispatchery.client.*;
import io.dispatchery.client.io.FilePaths;
import io.dispatchery.format.csv.Csv;
import io.dispatchery.format.json.JsonLines;
import io.dispatchery.format.parquet.Parquet;
import java.net.URI;
import java.nio.file.Path;
import java.time.*;
import java.util.*;

/** Cuts each user's clicks into sessions at pauses of over 30 minutes. Its argument is a URI such as s3://bucket/. */
public class Sessions {
    public record Click(long user, Instant time) {}
    public record User(long id, String country) {}
    public record Session(long user, String country, Instant start, Instant end, int clicks) {}

    public static void main(String[] arguments) {
        Path root = FilePaths.of(URI.create(arguments[0]));
        try (Dispatchery cluster = Dispatchery.builder().backend("process").executors(2).start()) {
            writeByDay(sessions(cluster, root), root.resolve("sessions"));
        }
    }

    static Dataset<Session> sessions(Dispatchery cluster, Path root) {
        var countries = cluster.read(Csv.source(root.resolve("users.csv"), User.class))
                .mapToPair(user -> new Pair<>(user.id(), user.country()));
        return cluster.read(JsonLines.source(root.resolve("clicks/*.jsonl.gz"), Click.class))
                .mapToPair(click -> new Pair<>(click.user(), click.time()))
                .leftOuterJoin(countries)
                .mapValues(both -> new Pair<>(both.key(), both.value().orElse("unknown")))
                .groupByKeySorted((a, b) -> a.key().compareTo(b.key()))
                .flatMap(clicks -> cut(clicks.key(), clicks.value()));
    }

    static List<Session> cut(long user, List<Pair<Instant, String>> clicks) {
        List<Session> sessions = new ArrayList<>();
        for (Pair<Instant, String> click : clicks) {
            Session last = sessions.isEmpty() ? null : sessions.get(sessions.size() - 1);
            if (last == null || click.key().isAfter(last.end().plusSeconds(30 * 60))) {
                sessions.add(new Session(user, click.value(), click.key(), click.key(), 1));
            } else {
                Session longer = new Session(user, last.country(), last.start(), click.key(), last.clicks() + 1);
                sessions.set(sessions.size() - 1, longer);
            }
        }
        return sessions;
    }

    static void writeByDay(Dataset<Session> sessions, Path output) {
        sessions.write(Parquet.sink(output, Session.class).replacing()
                .partitionedBy("day", session -> LocalDate.ofInstant(session.start(), ZoneOffset.UTC)));
    }
}
