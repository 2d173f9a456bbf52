package io.dispatchery.format.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A record or a bean: its fields, the names that mean them, and how one is built. */
public final class RecordType implements ValueType {
    /** The index of a name that means no field, and of a field that no name means. */
    public static final int NONE = -1;

    private static final ClassValue<RecordType> TYPES = new ClassValue<>() {
        @Override
        protected RecordType computeValue(Class<?> type) {
            return new TypeAnalysis().top(type);
        }
    };

    /** Spacing within a name. A leading underscore counts, since {@code _id} often stands beside {@code id}. */
    private static final Pattern SPACING = Pattern.compile("[\\s\\p{Cf}]|(?<=[^_])[_-]");

    private final Class<?> type;
    private final List<Field> fields;
    private final MethodHandle fromArray;
    private final MethodHandle fromBatch;
    private final Map<String, Integer> exactNames = new HashMap<>();
    private final Map<String, Integer> looseNames = new HashMap<>();

    RecordType(Class<?> type, List<Field> fields, Factory factory) {
        this.type = type;
        this.fields = List.copyOf(fields);
        fromArray = factory.from(
                readers(i -> MethodHandles.insertArguments(MethodHandles.arrayElementGetter(Object[].class), 1, i)));
        fromBatch = factory.from(readers(i -> Batch.reader(i, fields.get(i).declared())));
        for (int i = 0; i < fields.size(); i++) {
            String name = fields.get(i).name();
            if (exactNames.put(name, i) != null) {
                throw new IllegalArgumentException(this + " has two fields for the column " + name);
            }
            looseNames.merge(loose(name), i, (first, second) -> NONE);
        }
    }

    /** Refuses a class that is no record or bean, or has a field that no format holds, as an illegal argument. */
    public static RecordType of(Class<?> type) {
        return TYPES.get(type);
    }

    private List<MethodHandle> readers(IntFunction<MethodHandle> reader) {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> fields.get(i).returningDeclared(reader.apply(i)))
                .toList();
    }

    private static String loose(String name) {
        return SPACING.matcher(Normalizer.normalize(name, Normalizer.Form.NFKC))
                .replaceAll("")
                .toLowerCase(Locale.ROOT);
    }

    public List<Field> fields() {
        return fields;
    }

    /** The index of the field that this name means, whatever its case and spacing, or {@link #NONE}. */
    public int fieldNamed(String name) {
        Integer exact = exactNames.get(name);
        return exact != null ? exact : looseNames.getOrDefault(loose(name), NONE);
    }

    /** For each field, the index of its column or {@link #NONE}. A field's exact name wins over other spellings. */
    public int[] columnsIn(List<String> columns) {
        int[] found = new int[fields.size()];
        Arrays.fill(found, NONE);
        for (int column = 0; column < columns.size(); column++) {
            String name = columns.get(column);
            int field = fieldNamed(name);
            if (field == NONE
                    || (!exactNames.containsKey(name)
                            && columns.contains(fields.get(field).name()))) {
                continue;
            } else if (found[field] != NONE) {
                throw new BadValueException("the columns " + BadValueException.quote(columns.get(found[field]))
                        + " and " + BadValueException.quote(name) + " both fit the field "
                        + fields.get(field).name() + " of " + this
                        + "; rename one, or name the right one with @Column");
            }
            found[field] = column;
        }
        return found;
    }

    /** Refuses columns that leave a field without a value, unless it has one from elsewhere or may be null. */
    public void checkColumns(int[] found, List<String> columns, boolean missingAsNull, IntPredicate elsewhere) {
        for (int i = 0; i < found.length; i++) {
            Field field = fields.get(i);
            if (found[i] == NONE && !elsewhere.test(i) && (field.isPrimitive() || !missingAsNull)) {
                throw new BadValueException("there is no column " + BadValueException.quote(field.name()) + " for "
                        + this + " among " + some(columns) + "; " + field.adviceIfMissing());
            }
        }
    }

    private static String some(List<String> names) {
        List<String> quoted = new ArrayList<>();
        names.stream().limit(30).forEach(name -> quoted.add(BadValueException.quote(name)));
        return String.join(", ", quoted) + (names.size() > quoted.size() ? " and more" : "");
    }

    /** Builds a record from its fields' values, none of which is wrapped in an {@code Optional}. */
    public Object create(@Nullable Object[] values) {
        try {
            return (Object) fromArray.invokeExact(values);
        } catch (Throwable e) {
            throw refusal(e);
        }
    }

    /** Builds the record in the batch's current row. */
    public Object create(Batch batch) {
        try {
            return (Object) fromBatch.invokeExact(batch);
        } catch (Throwable e) {
            throw refusal(e);
        }
    }

    private BadValueException refusal(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return new BadValueException(this + " refused the values: " + thrown, thrown);
    }

    @Override
    public String toString() {
        return type.getSimpleName();
    }
}
