package io.dispatchery.format.json;

import static io.dispatchery.format.record.BadValueException.quote;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.ListType;
import io.dispatchery.format.record.MapType;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.record.ValueType;
import io.dispatchery.format.text.DirectoryColumns;
import io.dispatchery.format.text.TextOptions;
import io.dispatchery.format.text.TextValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a value of one type from a parser's tokens. It belongs to one reader. */
abstract class Binder {
    /** What the user's options mean for values. */
    record Rules(TextValues strings, boolean missingAsNull) {
        Rules(TextOptions text, boolean missingAsNull) {
            this(new TextValues(text, false), missingAsNull);
        }
    }

    static Binder of(ValueType type, Rules rules) {
        if (type instanceof Scalar scalar) {
            return new OfScalar(scalar, rules.strings());
        } else if (type instanceof RecordType record) {
            return new OfRecord(record, rules, null);
        } else if (type instanceof ListType list) {
            return new OfList(list, of(list.element(), rules));
        } else if (type instanceof MapType map) {
            return new OfMap(map, of(map.value(), rules), rules.strings());
        }
        return new OfAny(rules.strings());
    }

    /** Reads the value that starts with this token, which is not null. */
    abstract Object readPresent(JsonParser parser, JsonToken token) throws IOException;

    final @Nullable Object read(JsonParser parser, JsonToken token) throws IOException {
        return token == JsonToken.VALUE_NULL ? null : readPresent(parser, token);
    }

    static String describe(JsonToken token) {
        return switch (token) {
            case START_OBJECT -> "an object";
            case START_ARRAY -> "an array";
            case VALUE_STRING -> "a string";
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> "a number";
            default -> String.valueOf(token.asString());
        };
    }

    private static BadValueException mismatch(JsonToken token, ValueType type) {
        String fitting =
                token == JsonToken.START_OBJECT ? "a record, a Map" : token.isStructStart() ? "a List" : "String";
        return new BadValueException(
                describe(token) + " does not fit " + type + "; declare it as " + fitting + " or Object");
    }

    private static final class OfScalar extends Binder {
        /** A JSON number has a decimal point, whatever the user says about strings. */
        private static final TextValues NUMBERS = new TextValues(TextOptions.DEFAULTS.withDecimalMark('.'), false);

        private final Scalar type;
        private final TextValues strings;
        private final boolean isNumber;

        OfScalar(Scalar type, TextValues strings) {
            this.type = type;
            this.strings = strings;
            this.isNumber = type.kind().isNumber();
        }

        @Override
        Object readPresent(JsonParser parser, JsonToken token) throws IOException {
            Scalar.Kind kind = type.kind();
            if (token.isStructStart() || (kind == Scalar.Kind.BYTES && token != JsonToken.VALUE_STRING)) {
                throw mismatch(token, type);
            } else if (kind == Scalar.Kind.STRING) {
                return parser.getText();
            } else if (kind == Scalar.Kind.BOOLEAN && token.isBoolean()) {
                return token == JsonToken.VALUE_TRUE;
            } else if (token == JsonToken.VALUE_NUMBER_FLOAT && kind == Scalar.Kind.DOUBLE) {
                double value = parser.getDoubleValue();
                if (value != 0 && Double.isFinite(value)) {
                    return value;
                }
            } else if (token == JsonToken.VALUE_NUMBER_INT
                    && isNumber
                    && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
                return type.fromLong(parser.getLongValue());
            }
            char[] text = parser.getTextCharacters();
            int from = parser.getTextOffset();
            return (isNumber && token.isNumeric() ? NUMBERS : strings)
                    .parse(type, text, from, from + parser.getTextLength());
        }
    }

    static final class OfRecord extends Binder {
        private static final int MOST_KNOWN_KEYS = 4096;
        private static final int EXPECTED_KEYS = 64;

        private final RecordType type;
        private final boolean missingAsNull;
        private final Binder[] binders;
        private final Map<String, Integer> knownKeys = new HashMap<>();

        /** The keys of the last object and their fields. Objects tend to have the same keys in the same order. */
        private final String[] expectedKeys = new String[EXPECTED_KEYS];

        private final int[] expectedFields = new int[EXPECTED_KEYS];

        /** For each field, the number of the last object that had its key. */
        private final long[] seenIn;

        private final @Nullable DirectoryColumns directories;
        private long objects;

        /** @param directories null for a record within another */
        OfRecord(RecordType type, Rules rules, @Nullable DirectoryColumns directories) {
            this.directories = directories;
            this.type = type;
            this.missingAsNull = rules.missingAsNull();
            binders =
                    type.fields().stream().map(field -> of(field.type(), rules)).toArray(Binder[]::new);
            seenIn = new long[binders.length];
        }

        @Override
        Object readPresent(JsonParser parser, JsonToken token) throws IOException {
            if (token != JsonToken.START_OBJECT) {
                throw mismatch(token, type);
            }
            objects++;
            @Nullable Object[] values = new Object[binders.length];
            int seen = 0;
            int position = 0;
            for (String key; (key = parser.nextFieldName()) != null; position++) {
                int field = fieldOf(key, position % EXPECTED_KEYS);
                JsonToken first = parser.nextToken();
                if (field == RecordType.NONE) {
                    parser.skipChildren();
                    continue;
                }
                try {
                    if (seenIn[field] == objects) {
                        throw new BadValueException("an earlier key of the object fits the same field of " + type
                                + "; remove one, or if they are spelled differently, declare a field for each");
                    }
                    seenIn[field] = objects;
                    seen++;
                    if (first == JsonToken.VALUE_NULL) {
                        type.fields().get(field).checkNullable();
                    } else {
                        values[field] = binders[field].readPresent(parser, first);
                    }
                } catch (BadValueException e) {
                    throw e.in(key);
                }
            }
            if (seen < values.length) {
                fillMissing(values);
            }
            return type.create(values);
        }

        private int fieldOf(String key, int position) {
            if (!key.equals(expectedKeys[position])) {
                if (knownKeys.size() == MOST_KNOWN_KEYS) {
                    knownKeys.clear();
                }
                expectedKeys[position] = key;
                expectedFields[position] = knownKeys.computeIfAbsent(key, type::fieldNamed);
            }
            return expectedFields[position];
        }

        private void fillMissing(@Nullable Object[] values) {
            for (int i = 0; i < seenIn.length; i++) {
                Field field = type.fields().get(i);
                if (seenIn[i] != objects && directories != null && directories.has(i)) {
                    values[i] = directories.value(i);
                } else if (seenIn[i] != objects && !field.isOptional() && (field.isPrimitive() || !missingAsNull)) {
                    throw new BadValueException("the object has no such key; declare the field as Optional, "
                                    + field.adviceIfMissing())
                            .in(field.name());
                }
            }
        }
    }

    private static final class OfList extends Binder {
        private final ListType type;
        private final Binder element;

        OfList(ListType type, Binder element) {
            this.type = type;
            this.element = element;
        }

        @Override
        Object readPresent(JsonParser parser, JsonToken token) throws IOException {
            if (token != JsonToken.START_ARRAY) {
                throw mismatch(token, type);
            }
            List<@Nullable Object> elements = new ArrayList<>();
            try {
                for (JsonToken next; (next = parser.nextToken()) != JsonToken.END_ARRAY; ) {
                    elements.add(element.read(parser, next));
                }
            } catch (BadValueException e) {
                throw e.atIndex(elements.size());
            }
            return type.create(elements);
        }
    }

    private static final class OfMap extends Binder {
        private final MapType type;
        private final Binder value;
        private final TextValues strings;

        OfMap(MapType type, Binder value, TextValues strings) {
            this.type = type;
            this.value = value;
            this.strings = strings;
        }

        @Override
        Object readPresent(JsonParser parser, JsonToken token) throws IOException {
            if (token != JsonToken.START_OBJECT) {
                throw mismatch(token, type);
            }
            Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
            for (String name; (name = parser.nextFieldName()) != null; ) {
                try {
                    Object key = type.key().kind() == Scalar.Kind.STRING ? name : strings.parse(type.key(), name);
                    if (entries.containsKey(key)) {
                        throw new BadValueException("the key " + quote(name) + " comes twice; remove one");
                    }
                    entries.put(key, value.read(parser, parser.nextToken()));
                } catch (BadValueException e) {
                    throw e.in(name);
                }
            }
            return entries;
        }
    }

    /** Reads any JSON, as maps, lists, strings, booleans, longs and doubles. Larger whole numbers are BigIntegers. */
    private static final class OfAny extends Binder {
        private final Binder lists;
        private final Binder maps;
        private final Binder doubles;

        OfAny(TextValues strings) {
            ValueType any = ValueType.Untyped.INSTANCE;
            lists = new OfList(new ListType(List.class, any), this);
            maps = new OfMap(new MapType(new Scalar(Scalar.Kind.STRING, String.class), any), this, strings);
            doubles = new OfScalar(new Scalar(Scalar.Kind.DOUBLE, Double.class), strings);
        }

        @Override
        Object readPresent(JsonParser parser, JsonToken token) throws IOException {
            return switch (token) {
                case START_ARRAY -> lists.readPresent(parser, token);
                case START_OBJECT -> maps.readPresent(parser, token);
                case VALUE_NUMBER_FLOAT -> doubles.readPresent(parser, token);
                case VALUE_NUMBER_INT ->
                    parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                            ? parser.getBigIntegerValue()
                            : (Object) parser.getLongValue();
                case VALUE_TRUE, VALUE_FALSE -> token == JsonToken.VALUE_TRUE;
                default -> parser.getText();
            };
        }
    }
}
