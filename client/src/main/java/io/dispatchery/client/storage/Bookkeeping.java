package io.dispatchery.client.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names that Hadoop, Spark and their kin keep beside data. Other names with an underscore are data. */
final class Bookkeeping {
    static final String SUCCESS = "_SUCCESS";
    static final String TEMPORARY = "_temporary";
    static final String COPYING = "._COPYING_";

    private static final Set<String> MARKERS = Set.of(SUCCESS, "_FAILURE", "_metadata", "_common_metadata");
    private static final Set<String> SCRATCH = Set.of(TEMPORARY, "_impala_insert_staging", "__magic");
    private static final Set<String> HISTORY = Set.of("_logs", "_symlink_format_manifest");
    private static final List<String> TABLE_LOGS = List.of("_delta_log", "_spark_metadata", ".hoodie");

    private Bookkeeping() {}

    static boolean matches(String name) {
        return isMarker(name)
                || isScratch(name)
                || isTableLog(name)
                || HISTORY.contains(name)
                || name.endsWith(COPYING);
    }

    /** Whether this names a file that only says something about the output beside it. */
    static boolean isMarker(String name) {
        return MARKERS.contains(name)
                || name.endsWith("_$folder$")
                || (name.startsWith("_") && name.matches("_(started_|committed_(vacuum)?)\\d+|_SUCCESS\\.crc"));
    }

    /** Whether this names a directory in which a job keeps what it has not committed. */
    static boolean isScratch(String name) {
        return SCRATCH.contains(name) || (name.startsWith("_") && name.matches("_temporary_\\d+|__magic_job-[\\w-]+"));
    }

    /** Whether this names a log that says which of the files beside it belong to a table. */
    static boolean isTableLog(String name) {
        return TABLE_LOGS.contains(name);
    }

    /** The log of the table in which this is the directory of a key, or null if there is none. */
    static @Nullable Path tableLogAbove(Path directory) throws IOException {
        Path table = directory.normalize();
        if (!Directories.nameOf(table).contains("=")) {
            return null;
        }
        while (table.getParent() != null && Directories.nameOf(table).contains("=")) {
            table = table.getParent();
        }
        for (String name : TABLE_LOGS) {
            Path log = Directories.asDirectory(table).resolve(name);
            if (Directories.exists(log)) {
                return log;
            }
        }
        return null;
    }
}
