package io.dispatchery.client.storage;

import java.util.List;
import java.util.Set;

/** The names that Hadoop, Spark and their kin keep beside data. Other names with an underscore are data. */
final class Bookkeeping {
    private static final Set<String> NAMES = Set.of(
            "_SUCCESS",
            "_FAILURE",
            "_temporary",
            "_logs",
            "_metadata",
            "_common_metadata",
            "_spark_metadata",
            "_delta_log",
            "_impala_insert_staging",
            "_symlink_format_manifest",
            "__magic");
    private static final List<String> PREFIXES =
            List.of("_committed_", "_started_", "_SUCCESS.", "_temporary_", "__magic_job-");
    private static final List<String> SUFFIXES = List.of("._COPYING_", "_$folder$");

    private Bookkeeping() {}

    static boolean matches(String name) {
        for (String prefix : PREFIXES) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        for (String suffix : SUFFIXES) {
            if (name.endsWith(suffix)) {
                return true;
            }
        }
        return NAMES.contains(name);
    }
}
