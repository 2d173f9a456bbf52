package io.dispatchery.backend.process;

import static java.util.Objects.requireNonNull;

import com.google.auto.service.AutoService;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.StandardSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Starts each executor as a child JVM, with this JVM's {@code java} and the jars that Dispatchery was loaded among. */
public final class ProcessBackend implements SchedulerBackend {
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(10);

    private static final int LOGS_KEPT = 32;

    private final Context context;
    private final Map<String, Child> children = new LinkedHashMap<>();

    private ProcessBackend(Context context) {
        this.context = context;
    }

    @Override
    public void start(ExecutorLaunch launch) throws IOException {
        String chosen = context.settings().get(StandardSettings.SCRATCH_DIRECTORY);
        Path scratch = Path.of(chosen.isEmpty() ? System.getProperty("java.io.tmpdir") : chosen);
        Child child =
                Child.start(ClassArchive.offerTo(launch.fill("localhost", "")), context.executorClassPath(), scratch);
        children.put(launch.executorId(), child);
        context.running(launch.executorId());
        child.watch(cause -> context.exited(launch.executorId(), cause));
        forgetOldChildren();
    }

    /** An application that runs for months must not gather a log for every executor that it ever had. */
    private void forgetOldChildren() {
        List<String> ended = new ArrayList<>();
        children.forEach((id, child) -> {
            if (child.hasEnded()) {
                ended.add(id);
            }
        });
        for (String id : ended.subList(0, Math.max(0, ended.size() - LOGS_KEPT))) {
            requireNonNull(children.remove(id)).awaitAndDelete(System.nanoTime());
        }
    }

    @Override
    public void stop(String executorId) {
        Child child = children.get(executorId);
        if (child != null) {
            child.kill();
        }
    }

    @Override
    public void close() {
        children.values().forEach(Child::kill);
        long deadline = System.nanoTime() + CLOSE_PATIENCE.toNanos();
        for (Child child : children.values()) {
            child.awaitAndDelete(deadline);
        }
        children.clear();
    }

    /** Provides it as {@code process}. */
    @AutoService(SchedulerBackend.Provider.class)
    public static final class Provider implements SchedulerBackend.Provider {
        public Provider() {}

        @Override
        public String name() {
            return "process";
        }

        @Override
        public int defaultCores(int executors) {
            return Math.max(1, Runtime.getRuntime().availableProcessors() / executors);
        }

        @Override
        public SchedulerBackend create(Context context) {
            return new ProcessBackend(context);
        }
    }
}
