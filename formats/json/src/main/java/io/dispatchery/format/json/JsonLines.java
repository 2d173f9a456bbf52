package io.dispatchery.format.json;

import io.dispatchery.client.FileSink;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.text.TextOptions;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads and writes files that have a JSON object on each line, as records or beans.
 *
 * <pre>{@code
 * Dataset<Event> events = cluster.read(JsonLines.source(path, Event.class));
 * events.write(JsonLines.sink(directory, Event.class));
 * }</pre>
 *
 * <p>A type that is no record or bean is refused with an {@link IllegalArgumentException}.
 */
public final class JsonLines {
    private JsonLines() {}

    /** The objects of a file, a directory or a glob. Keys that no field has are skipped. */
    public static <T> JsonLinesSource<T> source(Path path, Class<T> type) {
        return source(List.of(path), type);
    }

    /** The objects of each path in turn. */
    public static <T> JsonLinesSource<T> source(List<Path> paths, Class<T> type) {
        return new JsonLinesSource<>(
                List.copyOf(paths), new JsonReadFormat<>(checked(type), TextOptions.DEFAULTS, false));
    }

    /** Writes each record as an object with all its keys, in UTF-8. */
    public static <T> FileSink<T> sink(Path directory, Class<T> type) {
        return FileSink.of("jsonLines", directory, new JsonWriteFormat<>(checked(type)));
    }

    private static <T> Class<T> checked(Class<T> type) {
        RecordType.of(type);
        return type;
    }
}
