package io.dispatchery.client.storage;

import io.dispatchery.client.io.Compression;
import io.dispatchery.client.io.WriteFormat;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the attempts of one write make their files. */
public record PartLayout<T>(
        Staging.Address staging,
        WriteFormat<T> format,
        @Nullable Compression compression,
        List<DirectoryKey<T>> keys) implements Serializable {
    int maxOpenFiles() {
        return Math.max(
                1,
                Math.min(format.maxOpenFiles(), compression == null ? Integer.MAX_VALUE : compression.maxOpenFiles()));
    }

    /** The record's directory in the output, with a slash at its end. */
    String directoryOf(T record) throws Exception {
        String directory = "";
        for (DirectoryKey<T> key : keys) {
            directory = directory.concat(key.directoryOf(record)).concat("/");
        }
        return directory;
    }
}
