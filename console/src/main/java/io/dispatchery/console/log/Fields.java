package io.dispatchery.console.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One JSON object of a log. Its getters throw {@link IllegalArgumentException} with what they expected. */
final class Fields {
    /** Roughly the most heap that one line may take. */
    private static final int MAX_BYTES = 64 << 20;

    private static final int BYTES_PER_VALUE = 80;

    private final Map<String, Object> values = new LinkedHashMap<>();

    /** Reads the object that begins at the parser's token. */
    static Fields read(JsonParser json) throws IOException {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            throw new IllegalArgumentException("expected a JSON object");
        }
        return new Reading(json).object();
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    String text(String key) {
        return get(key, String.class, "text");
    }

    String textOrEmpty(String key) {
        return has(key) ? text(key) : "";
    }

    boolean flag(String key) {
        return get(key, Boolean.class, "true or false");
    }

    long number(String key) {
        return get(key, Long.class, "a whole number");
    }

    long number(String key, long max) {
        return number(key, 0, max);
    }

    long number(String key, long min, long max) {
        long value = number(key);
        if (value < min || value > max) {
            throw expected(key, "a whole number from " + min + " to " + max);
        }
        return value;
    }

    int count(String key) {
        return (int) number(key, Integer.MAX_VALUE);
    }

    <E extends Enum<E>> E constant(String key, Class<E> type) {
        String name = text(key);
        try {
            return Enum.valueOf(type, name);
        } catch (IllegalArgumentException e) {
            throw expected(key, "one of " + List.of(type.getEnumConstants()));
        }
    }

    Fields object(String key) {
        return get(key, Fields.class, "an object");
    }

    <T> List<T> list(String key, Class<T> type) {
        List<T> items = new ArrayList<>();
        for (Object item : get(key, List.class, "an array")) {
            if (!type.isInstance(item)) {
                throw expected(key, "an array of another kind of value");
            }
            items.add(type.cast(item));
        }
        return items;
    }

    /** The object under the key, with each of its values read by the getter. */
    <T> Map<String, T> map(String key, BiFunction<Fields, String, T> getter) {
        Fields object = object(key);
        Map<String, T> map = new LinkedHashMap<>();
        for (String name : object.values.keySet()) {
            map.put(name, getter.apply(object, name));
        }
        return map;
    }

    private <T> T get(String key, Class<T> type, String kind) {
        Object value = values.get(key);
        if (!type.isInstance(value)) {
            throw expected(key, kind);
        }
        return type.cast(value);
    }

    private static IllegalArgumentException expected(String key, String kind) {
        return new IllegalArgumentException("expected \"" + key + "\" to be " + kind);
    }

    /** The parser limits the depth. A null counts as absent. */
    private static final class Reading {
        private final JsonParser json;
        private long bytes;

        Reading(JsonParser json) {
            this.json = json;
        }

        Fields object() throws IOException {
            Fields fields = new Fields();
            for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                take(2L * key.length());
                Object value = value(json.nextToken());
                if (value != null) {
                    fields.values.put(key, value);
                }
            }
            return fields;
        }

        private List<@Nullable Object> array() throws IOException {
            List<@Nullable Object> items = new ArrayList<>();
            for (JsonToken token = json.nextToken(); token != JsonToken.END_ARRAY; token = json.nextToken()) {
                items.add(value(token));
            }
            return items;
        }

        private @Nullable Object value(JsonToken token) throws IOException {
            take(token == JsonToken.VALUE_STRING ? BYTES_PER_VALUE + 2L * json.getTextLength() : BYTES_PER_VALUE);
            return switch (token) {
                case START_OBJECT -> object();
                case START_ARRAY -> array();
                case VALUE_STRING -> json.getText();
                case VALUE_NUMBER_INT -> json.getLongValue();
                case VALUE_NUMBER_FLOAT -> json.getDoubleValue();
                case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
                default -> null;
            };
        }

        private void take(long more) {
            bytes += more;
            if (bytes > MAX_BYTES) {
                throw new IllegalArgumentException("it needs more than " + (MAX_BYTES >> 20) + " MiB of memory");
            }
        }
    }
}
