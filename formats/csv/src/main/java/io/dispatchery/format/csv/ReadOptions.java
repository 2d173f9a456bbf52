package io.dispatchery.format.csv;

import io.dispatchery.format.text.TextOptions;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options of a {@link CsvSource}, which changes them only in a fresh copy. Null stands for nothing said. */
final class ReadOptions implements Serializable {
    private static final long serialVersionUID = 1;

    String charsetName = "UTF-8";

    @Nullable
    Character separator;

    boolean header = true;
    boolean keepSpaces;
    boolean missingAsNull;

    @Nullable
    Boolean lastRowIsTotal;

    @Nullable
    Boolean skipRepeatedHeaders;

    @Nullable
    Integer headerLine;

    List<String> nullValues = List.of();
    TextOptions text = TextOptions.DEFAULTS;

    ReadOptions copy() {
        ReadOptions copy = new ReadOptions();
        copy.charsetName = charsetName;
        copy.separator = separator;
        copy.header = header;
        copy.keepSpaces = keepSpaces;
        copy.missingAsNull = missingAsNull;
        copy.lastRowIsTotal = lastRowIsTotal;
        copy.skipRepeatedHeaders = skipRepeatedHeaders;
        copy.headerLine = headerLine;
        copy.nullValues = nullValues;
        copy.text = text;
        return copy;
    }

    Charset charset() {
        return Charset.forName(charsetName);
    }
}
