package io.dispatchery.benchmarks;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.FileSink;
import io.dispatchery.client.Source;
import io.dispatchery.format.csv.Csv;
import io.dispatchery.format.json.JsonLines;
import io.dispatchery.format.parquet.Parquet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes the files of {@code run formats}, and times reading them in executors of 128 MB. Arguments: {@code write}
 * or {@code read}, then directories whose names are FORMAT-MEGABYTES.
 */
public final class Formats {
    private static final int SAMPLE_ROWS = 200_000;

    private Formats() {}

    public static void main(String[] args) throws Exception {
        try (Dispatchery cluster = Dispatchery.builder()
                .backend("process")
                .executors(2)
                .cores(1)
                .set("executor.memory", "128m")
                .start()) {
            cluster.awaitExecutors(2, Duration.ofMinutes(1));
            for (String argument : List.of(args).subList(1, args.length)) {
                Path directory = Path.of(argument);
                String name = directory.getFileName().toString();
                String format = name.substring(0, name.indexOf('-'));
                if (args[0].equals("write")) {
                    write(cluster, format, directory, Long.parseLong(name.substring(format.length() + 1)) * 1_000_000);
                } else {
                    Workloads.time(
                            name,
                            () -> cluster.read(source(format, directory))
                                    .map(Sale::checksum)
                                    .reduce(Long::sum));
                }
            }
        }
    }

    /** Writes one file of about this size, so that its readers have to split it. */
    private static void write(Dispatchery cluster, String format, Path directory, long bytes) throws IOException {
        cluster.range(SAMPLE_ROWS, 1)
                .map(Sale::of)
                .write(sink(format, directory).replacing());
        long sampleBytes;
        try (Stream<Path> files = Files.list(directory)) {
            sampleBytes = files.mapToLong(file -> file.toFile().length()).max().orElseThrow();
        }
        cluster.range(bytes * SAMPLE_ROWS / sampleBytes, 1)
                .map(Sale::of)
                .write(sink(format, directory).replacing());
    }

    private static Source<Sale> source(String format, Path directory) {
        return switch (format) {
            case "csv" -> Csv.source(directory, Sale.class);
            case "json" -> JsonLines.source(directory, Sale.class);
            default -> Parquet.source(directory, Sale.class);
        };
    }

    private static FileSink<Sale> sink(String format, Path directory) {
        return switch (format) {
            case "csv" -> Csv.sink(directory, Sale.class);
            case "json" -> JsonLines.sink(directory, Sale.class);
            default -> Parquet.sink(directory, Sale.class);
        };
    }
}
