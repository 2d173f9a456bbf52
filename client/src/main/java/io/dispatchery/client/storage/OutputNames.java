package io.dispatchery.client.storage;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the files that a job of Dispatchery, Spark or Hadoop has written from those of people. */
final class OutputNames {
    private static final String UUID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

    /** Spark adds a job's id to the number, and may add a transaction, an attempt, a bucket and a count of files. */
    private static final Pattern PART = Pattern.compile(OutputDirectory.PART + "(?:[mr]-|[0-9a-f]{8}-)?\\d{5,}"
            + "(?:(?:-tid-\\d+)?-" + UUID + "(?:[-_]\\d+)*(?:[-.]c\\d{3,})?)?(.*)");

    private static final Set<String> DATA_EXTENSIONS = Set.of(
            "txt",
            "csv",
            "tsv",
            "json",
            "jsonl",
            "parquet",
            "orc",
            "avro",
            "gz",
            "bz2",
            "xz",
            "zst",
            "zstd",
            "snappy",
            "lz4",
            "lz4raw",
            "lz4hadoop",
            "lzo",
            "br",
            "zlib",
            "deflate");

    private OutputNames() {}

    /**
     * Whether a file is a part file, its checksum or bookkeeping.
     *
     * @param file its path below the output's directory
     * @param extension what the files of the sink that asks end in
     */
    static boolean isOutput(String file, String extension) {
        if (file.endsWith("/") || file.contains("\n") || file.contains("\r")) {
            return false;
        }
        int nameStart = file.lastIndexOf('/') + 1;
        String name = file.substring(nameStart).replaceFirst("^\\.(.+)\\.crc$", "$1");
        return Bookkeeping.isMarker(name)
                || isInScratch(file.substring(0, nameStart))
                || isPart(name.replace(Bookkeeping.COPYING, ""), extension);
    }

    static boolean isInScratch(String path) {
        return Arrays.stream(path.split("/")).anyMatch(Bookkeeping::isScratch);
    }

    private static boolean isPart(String name, String extension) {
        Matcher part = PART.matcher(name);
        if (!part.matches()) {
            return false;
        }
        String rest = part.group(1);
        List<String> own = List.of(extension.split("\\."));
        return rest.isEmpty()
                || rest.equals(extension)
                || (rest.startsWith(".")
                        && Arrays.stream(rest.substring(1).split("\\.", -1))
                                .allMatch(next -> DATA_EXTENSIONS.contains(next) || own.contains(next)));
    }
}
