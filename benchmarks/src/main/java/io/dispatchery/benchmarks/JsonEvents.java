package io.dispatchery.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The data of the workload {@code maps}: lines of JSON, which Jackson parses into nested maps and lists. */
public final class JsonEvents {
    public static final long COUNT = 1_000_000;

    private static final long USERS = 50_000;
    private static final List<String> TYPES = List.of("view", "click", "purchase", "search");
    private static final List<String> CITIES = List.of("Lisbon", "Nairobi", "Osaka", "Quito", "Tallinn");
    private static final ObjectReader READER =
            new ObjectMapper().readerFor(new TypeReference<Map<String, Object>>() {});

    private JsonEvents() {}

    private static String line(long index) {
        long bits = Workloads.mix(index);
        return "{\"id\":" + index
                + ",\"user\":\"user-" + bits % USERS
                + "\",\"type\":\"" + TYPES.get((int) (bits >> 20) & 3)
                + "\",\"time\":" + (1_700_000_000_000L + 37 * index)
                + ",\"amount\":" + (bits >> 24) % 1_000 + "." + (bits >> 36) % 10
                + ",\"mobile\":" + ((bits >> 40) % 2 == 0)
                + ",\"tags\":[\"tag-" + (bits >> 42) % 100 + "\",\"tag-" + (bits >> 50) % 100
                + "\"],\"place\":{\"city\":\"" + CITIES.get((int) (bits % 5))
                + "\",\"zip\":" + (bits >> 12) % 100_000 + "}}";
    }

    public static Map<String, Object> parse(long index) throws IOException {
        return READER.readValue(line(index));
    }

    public static String user(Map<String, Object> event) {
        return (String) requireNonNull(event.get("user"));
    }

    /** A checksum of every key and value of one user's events, in any order. */
    public static long checksum(String user, Iterable<Map<String, Object>> events) {
        long sum = 0;
        for (Map<String, Object> event : events) {
            sum += event.hashCode();
        }
        return sum * user.hashCode();
    }
}
