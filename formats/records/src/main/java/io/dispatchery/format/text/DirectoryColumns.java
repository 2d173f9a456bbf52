package io.dispatchery.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import java.net.URLDecoder;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns that directories such as {@code country=de} give to a file that lacks them. */
public final class DirectoryColumns {
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

    private final RecordType type;
    private final TextValues parser;

    /** For each field, the name of the deepest directory that gives it. */
    private final @Nullable String[] directories;

    private final @Nullable Object[] parsed;

    /** @param zone that of timestamps that name none */
    public DirectoryColumns(String file, RecordType type, @Nullable ZoneId zone) {
        this.type = type;
        parser = new TextValues(new TextOptions('.', null, null, zone, null), false);
        directories = new String[type.fields().size()];
        parsed = new Object[directories.length];
        String[] names = file.split("[/\\\\]", -1);
        for (int i = 0; i < names.length - 1; i++) {
            int equals = names[i].indexOf('=');
            int field = equals < 0 ? RecordType.NONE : type.fieldNamed(decode(names[i].substring(0, equals)));
            if (field != RecordType.NONE && type.fields().get(field).type() instanceof Scalar) {
                directories[field] = names[i];
            }
        }
    }

    private static String decode(String text) {
        return URLDecoder.decode(text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    public boolean has(int field) {
        return directories[field] != null;
    }

    /** The field's value, which is null if no directory gives one. */
    public @Nullable Object value(int index) {
        String directory = directories[index];
        if (directory != null && parsed[index] == null) {
            parsed[index] = parse(index, directory);
        }
        return parsed[index];
    }

    private @Nullable Object parse(int index, String directory) {
        Field field = type.fields().get(index);
        String text = directory.substring(directory.indexOf('=') + 1);
        try {
            if (text.equals(NULL)) {
                field.checkNullable();
                return null;
            }
            return parser.parse((Scalar) field.type(), decode(text));
        } catch (BadValueException e) {
            throw new BadValueException("in the directory " + directory + ", " + e.getMessage()).in(field.name());
        }
    }

    /**
     * The values of the fields that a file has no column for. It refuses a field that is left without one, unless that
     * may be null.
     *
     * @param found for each field, the index of its column or {@link RecordType#NONE}
     */
    public @Nullable Object[] valuesBeside(int[] found, List<String> columns, boolean missingAsNull) {
        type.checkColumns(found, columns, missingAsNull, this::has);
        @Nullable Object[] values = new Object[found.length];
        for (int i = 0; i < found.length; i++) {
            values[i] = found[i] == RecordType.NONE ? value(i) : null;
        }
        return values;
    }
}
