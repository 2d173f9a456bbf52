package io.dispatchery.task.shuffle.key;

import static io.dispatchery.task.shuffle.key.LibraryType.call;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hashes the values of Joda-Time, whose interfaces specify what {@code equals} compares. */
final class JodaHashing {
    private JodaHashing() {}

    /** Null unless the class implements one of those interfaces. */
    static @Nullable Hashing of(Class<?> type) {
        for (String name : List.of("Instant", "Duration", "Interval", "Partial", "Period")) {
            LibraryType readable = LibraryType.above(type, "joda.time.Readable" + name);
            if (readable != null) {
                return switch (name) {
                    case "Instant", "Duration" -> ByMillis.of(name, readable, "getMillis");
                    case "Interval" -> ByMillis.of(name, readable, "getStartMillis", "getEndMillis");
                    default -> new ByFields(name, readable.method("size"), readable.method("getValue", int.class));
                };
            }
        }
        return null;
    }

    private record ByMillis(String kind, List<Method> getters) implements Hashing {
        static ByMillis of(String kind, LibraryType readable, String... getters) {
            return new ByMillis(kind, Stream.of(getters).map(readable::method).toList());
        }

        @Override
        public long hash(Object key, ContentKeys content) {
            long hash = kind.hashCode();
            for (Method getter : getters) {
                hash = ContentKeys.step(hash, LibraryType.<Long>call(getter, key));
            }
            return hash;
        }

        @Override
        public String description() {
            return "its milliseconds";
        }
    }

    private record ByFields(String kind, Method size, Method value) implements Hashing {
        @Override
        public long hash(Object key, ContentKeys content) {
            long hash = kind.hashCode();
            int fields = call(size, key);
            for (int field = 0; field < fields; field++) {
                hash = ContentKeys.step(hash, LibraryType.<Integer>call(value, key, field));
            }
            return hash;
        }

        @Override
        public String description() {
            return "the values of its fields";
        }
    }
}
