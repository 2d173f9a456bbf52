package io.dispatchery.cli;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.cli.job.PageRank;
import io.dispatchery.cli.job.Pi;
import io.dispatchery.cli.job.Ranking;
import io.dispatchery.cli.job.Sort;
import io.dispatchery.cli.job.WordCount;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.text.BadByteException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The built-in jobs. */
@Command(
        name = "run",
        description = "Run a built-in job.",
        synopsisSubcommandLabel = "JOB",
        commandListHeading = "Jobs:%n",
        subcommands = {
            RunCommand.RunWordCount.class,
            RunCommand.RunSort.class,
            RunCommand.RunPageRank.class,
            RunCommand.RunPi.class
        })
@SuppressWarnings("NullAway.Init") // Required parameters are set by picocli.
final class RunCommand {
    private static final String INPUT = "A file, a directory or a glob. Files may be compressed as .gz.";

    private static void requirePositive(long value, String option) {
        if (value < 1) {
            throw new DispatcheryException(option + " must be at least 1, not " + value);
        }
    }

    abstract static class BuiltInJob implements Callable<Integer> {
        @Mixin
        ClusterOptions options = new ClusterOptions();

        abstract void run(Dispatchery cluster, ResultStream results) throws IOException;

        @Override
        public Integer call() throws IOException {
            try (Dispatchery cluster = options.start();
                    ResultStream results = Main.results(options.command)) {
                run(cluster, results);
            }
            return ExitCode.OK;
        }
    }

    abstract static class TextJob extends BuiltInJob {
        @Option(
                names = "--encoding",
                paramLabel = "NAME",
                description = "The encoding of files that have no byte-order mark. By default UTF-8.")
        Charset encoding = StandardCharsets.UTF_8;

        @Override
        public Integer call() throws IOException {
            try {
                return super.call();
            } catch (DispatcheryException e) {
                if (e.getCause() instanceof BadByteException bad) {
                    throw bad.withRemedy("name its encoding, as in --encoding windows-1252");
                }
                throw e;
            }
        }

        Dataset<String> lines(Dispatchery cluster, List<Path> paths) {
            return cluster.textFile(paths, encoding);
        }
    }

    abstract static class RankingJob extends TextJob {
        private static final int TOP = 20;

        @Option(names = "--all", description = "Print every line, and not only the top " + TOP + ".")
        boolean all;

        void print(Ranking ranking, ResultStream results) throws IOException {
            if (all) {
                ranking.writeAll(results);
            } else {
                ranking.top(TOP).forEach(results::line);
            }
        }
    }

    @Command(name = "wordcount", description = "Print word<TAB>count, most frequent first.")
    static final class RunWordCount extends RankingJob {
        @Parameters(arity = "1..*", paramLabel = "FILE", description = INPUT)
        List<Path> files;

        @Override
        void run(Dispatchery cluster, ResultStream results) throws IOException {
            print(WordCount.of(lines(cluster, files)), results);
        }
    }

    @Command(name = "sort", description = "Sort lines in code-point order, into part-NNNNN files.")
    static final class RunSort extends TextJob {
        @Parameters(index = "0", paramLabel = "FILE", description = INPUT)
        Path file;

        @Parameters(index = "1", paramLabel = "OUTPUT_DIR", description = "A directory that is new or empty.")
        Path output;

        @Override
        void run(Dispatchery cluster, ResultStream results) {
            Sort.of(lines(cluster, List.of(file))).saveAsTextFile(output);
        }
    }

    @Command(name = "pagerank", description = "Print page<TAB>rank, highest first.")
    static final class RunPageRank extends RankingJob {
        @Parameters(paramLabel = "EDGE_FILE", description = "A link on each line: the source page, then the target.")
        Path file;

        @Option(names = "--iterations", paramLabel = "N", description = "By default ${DEFAULT-VALUE}.")
        int iterations = 20;

        @Override
        void run(Dispatchery cluster, ResultStream results) throws IOException {
            requirePositive(iterations, "--iterations");
            print(PageRank.of(lines(cluster, List.of(file)), file.toString(), iterations), results);
        }
    }

    @Command(name = "pi", description = "Estimate pi from random points.")
    static final class RunPi extends BuiltInJob {
        @Option(names = "--samples", paramLabel = "N", description = "By default ${DEFAULT-VALUE}.")
        long samples = 100_000_000;

        @Override
        void run(Dispatchery cluster, ResultStream results) {
            requirePositive(samples, "--samples");
            results.line(Double.toString(Pi.estimate(cluster, samples)));
        }
    }
}
