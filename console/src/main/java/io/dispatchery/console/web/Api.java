package io.dispatchery.console.web;

import io.dispatchery.console.metrics.PrometheusPage;
import io.dispatchery.console.model.JobQuery;
import io.dispatchery.console.model.Json;
import io.dispatchery.console.model.LineFilter;
import io.dispatchery.console.model.Model;
import io.dispatchery.console.model.Scope;
import java.net.HttpURLConnection;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The console's data, by path. No answer repeats anything of its request. */
final class Api {
    private final Model model;
    private final PrometheusPage metrics;
    private final Viewers viewers;
    private final boolean live;

    Api(Model model, PrometheusPage metrics, Viewers viewers, boolean live) {
        this.viewers = viewers;
        this.model = model;
        this.metrics = metrics;
        this.live = live;
    }

    Reply answer(String path, @Nullable String rawQuery) {
        Map<String, String> query = parse(rawQuery);
        try {
            return switch (path) {
                case "api/application" -> {
                    viewers.asked(query.getOrDefault("viewer", ""));
                    yield Reply.json(model.application());
                }
                case "api/leave" -> {
                    viewers.left(query.getOrDefault("viewer", ""));
                    yield Reply.text(HttpURLConnection.HTTP_OK, Reply.TEXT, "");
                }
                case "api/jobs" -> Reply.json(model.jobs(jobQuery(query)));
                case "api/highlights" -> Reply.json(model.highlights());
                case "api/functions" -> Reply.json(model.functions());
                case "api/output" -> Reply.json(model.output(scope(query), lineFilter(query)));
                case "api/errors" -> Reply.json(model.errors(scope(query)));
                case "api/job" -> found("job", model.job(Long.parseLong(query.getOrDefault("id", ""))));
                case "api/stage" -> found("stage", model.stage(Long.parseLong(query.getOrDefault("id", ""))));
                case "api/timeline" ->
                    found("job", model.timeline(number(query, "job"), number(query, "from"), number(query, "to")));
                case "api/executors" -> Reply.json(model.executors());
                case "api/log" -> log(query.getOrDefault("executor", ""));
                case "api/settings" -> Reply.json(model.settings());
                case "api/trace" -> Reply.json(model.trace());
                case "metrics" ->
                    live
                            ? Reply.text(HttpURLConnection.HTTP_OK, PrometheusPage.CONTENT_TYPE, metrics.scrape())
                            : Reply.notFound("Only a live console has metrics.");
                default -> Reply.notFound("There is no such page.");
            };
        } catch (NumberFormatException e) {
            return Reply.error(
                    HttpURLConnection.HTTP_BAD_REQUEST, "An id, a partition or a time must be a whole number.");
        } catch (IllegalArgumentException e) {
            return Reply.error(HttpURLConnection.HTTP_BAD_REQUEST, String.valueOf(e.getMessage()));
        }
    }

    private static JobQuery jobQuery(Map<String, String> query) {
        return new JobQuery(
                query.getOrDefault("text", "").strip(),
                choice(query, "status", JobQuery.Status.values()),
                choice(query, "sort", JobQuery.Sort.values()).orElse(JobQuery.Sort.URGENT),
                Math.max(0, number(query, "skip").orElse(0)));
    }

    private static Scope scope(Map<String, String> query) {
        return new Scope(number(query, "job"), number(query, "stage"));
    }

    private static LineFilter lineFilter(Map<String, String> query) {
        return new LineFilter(
                query.getOrDefault("text", ""), number(query, "partition"), query.getOrDefault("executor", ""));
    }

    private static <E extends Enum<E>> Optional<E> choice(Map<String, String> query, String key, E[] choices) {
        return Optional.ofNullable(query.get(key))
                .map(text -> Stream.of(choices)
                        .filter(choice -> choice.name().equalsIgnoreCase(text))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "The " + key + " must be one of " + List.of(choices) + ".")));
    }

    private Reply log(String executorId) {
        if (!live) {
            return Reply.notFound("A history opens no file that its event log names. Open the log where it is.");
        }
        return model.logOf(executorId).map(LogTail::read).orElseGet(() -> Reply.notFound("There is no such executor."));
    }

    private static Reply found(String kind, Optional<Json> json) {
        return json.map(Reply::json)
                .orElseGet(() -> Reply.notFound("There is no such " + kind + ", or it is no longer kept."));
    }

    private static OptionalLong number(Map<String, String> query, String key) {
        String text = query.get(key);
        return text == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text));
    }

    /** The server has refused any malformed escape already. */
    private static Map<String, String> parse(@Nullable String rawQuery) {
        Map<String, String> query = new HashMap<>();
        for (String pair : rawQuery == null ? new String[0] : rawQuery.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length == 2) {
                query.put(parts[0], URLDecoder.decode(parts[1], StandardCharsets.UTF_8));
            }
        }
        return query;
    }
}
