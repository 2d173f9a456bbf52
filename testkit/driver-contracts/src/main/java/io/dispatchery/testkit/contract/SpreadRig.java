package io.dispatchery.testkit.contract;

import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.Task;
import io.dispatchery.core.driver.DriverRuntime;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A real driver with several executors, none of which has room for all the partitions of a stage. */
final class SpreadRig implements AutoCloseable {
    final DriverRuntime driver;

    private final URLClassLoader loader;
    private final int executors;
    private final int coresOfAnAttempt;

    /** @param model has the partitions and the needs of the stage that is to be spread */
    SpreadRig(Task.Provider kind, boolean processes, Stage model, Map<String, String> settings, Path directory)
            throws IOException {
        // The settings may give an executor the resources for one attempt only.
        executors = model.needs().resources().isEmpty() ? 2 : model.partitions();
        coresOfAnAttempt = Integer.parseInt(settings.getOrDefault("executor.cores", "1"));
        int attemptsOfAnExecutor = (model.partitions() + executors - 1) / executors;
        Map<String, String> all = new HashMap<>(settings);
        all.put("backend", processes ? "process" : "local");
        all.put("executors", Integer.toString(executors));
        all.put("executor.cores", Integer.toString(attemptsOfAnExecutor * coresOfAnAttempt));
        all.putIfAbsent("executor.timeout", "1h");
        loader = TaskKinds.loaderOf(
                processes ? List.of(kind.getClass(), OutputDigests.class, GivenRecords.class) : List.of(), directory);
        driver = DriverRuntime.start(
                all, processes ? List.of() : List.of(kind, new OutputDigests(), new GivenRecords()), loader);
    }

    /** Waits for the executors, and returns the stage as a gang, which starts whole and so must use them all. */
    Stage spread(Stage stage) {
        driver.awaitExecutors(executors, Duration.ofMinutes(2));
        return stage.withNeeds(stage.needs().withCores(coresOfAnAttempt).asGang());
    }

    @Override
    public void close() throws IOException {
        driver.close();
        loader.close();
    }
}
