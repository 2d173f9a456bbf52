package io.dispatchery.cli;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.standalone.protocol.ApplicationDescription;
import io.dispatchery.backend.standalone.protocol.Booking;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ApplicationStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ClusterStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerStatus;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import io.dispatchery.backend.standalone.protocol.WorkerOffer;
import io.dispatchery.standalone.Operator;
import java.net.URI;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "standalone",
        description = "Look at a standalone cluster, or take an executor away.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {StandaloneCommand.Status.class, StandaloneCommand.Log.class, StandaloneCommand.Kill.class})
final class StandaloneCommand {
    private StandaloneCommand() {}

    abstract static class Request extends NodeCommand {
        @Option(
                names = "--master",
                paramLabel = "ADDRESS",
                description = "HOST[:PORT] or a URL; or several, with commas.")
        @Nullable
        String masters;

        abstract void perform(Operator operator, ResultStream results) throws InterruptedException;

        @Override
        void choose(SettingOptions settings) {
            settings.with(StandaloneSettings.MASTERS, masters);
        }

        @Override
        void run(Settings settings, ClassLoader loader) throws InterruptedException {
            try (Operator operator = new Operator(settings, loader);
                    ResultStream results = Main.results(command)) {
                perform(operator, results);
            }
        }
    }

    @Command(name = "status", description = "Print a line for each Worker, application and executor.")
    static final class Status extends Request {
        @Override
        void perform(Operator operator, ResultStream results) throws InterruptedException {
            ClusterStatus status = operator.status();
            status.workers().forEach(worker -> results.line(describe(worker)));
            status.applications().forEach(application -> results.line(describe(application)));
            for (WorkerStatus worker : status.workers()) {
                for (Booking executor : worker.executors()) {
                    ExecutorKey key = executor.key();
                    results.line(line(
                            "executor",
                            key.applicationId(),
                            key.executorId(),
                            "log=" + worker.offer().logOf(key)));
                }
            }
        }

        private static String describe(WorkerStatus worker) {
            WorkerOffer offer = worker.offer();
            long memory =
                    worker.executors().stream().mapToLong(Booking::memoryBytes).sum();
            return line(
                    "worker",
                    offer.url(),
                    !worker.connected() ? "away" : worker.draining() ? "draining" : "connected",
                    "cores=" + (offer.cores() - offer.freeCores(worker.executors())) + "/" + offer.cores(),
                    "memory=" + (memory >> 20) + "m/" + (offer.memoryBytes() >> 20) + "m");
        }

        private static String describe(ApplicationStatus application) {
            ApplicationDescription description = application.description();
            return line(
                    "application",
                    description.id(),
                    application.connected() ? "connected" : "away",
                    "name=" + description.name(),
                    "waiting=" + application.waitingExecutors(),
                    "console=" + description.consoleAddress(),
                    "event-log.dir=" + description.eventLogDirectory(),
                    "event-log.codec=" + description.eventLogCodec());
        }

        /** An application's own text can start no field or line, and send the terminal no command. */
        private static String line(String... fields) {
            return Stream.of(fields)
                    .map(field -> field.replaceAll("\\p{Cc}", " "))
                    .collect(Collectors.joining("\t"));
        }
    }

    @Command(name = "log", description = "Print the end of an executor's log.")
    static final class Log extends Request {
        @Parameters(paramLabel = "LOCATION", description = "As `status` or the console shows it.")
        @SuppressWarnings("NullAway.Init") // Set by picocli.
        URI location;

        @Override
        void perform(Operator operator, ResultStream results) throws InterruptedException {
            operator.log(location).lines().forEach(results::line);
        }
    }

    @Command(name = "kill", description = "End an executor, at no cost to its tasks.")
    static final class Kill extends Request {
        @Parameters(index = "0", paramLabel = "APPLICATION_ID")
        String applicationId = "";

        @Parameters(index = "1", paramLabel = "EXECUTOR_ID")
        String executorId = "";

        @Override
        void perform(Operator operator, ResultStream results) throws InterruptedException {
            operator.kill(new ExecutorKey(applicationId, executorId));
        }
    }
}
