package io.dispatchery.tests.docs;

import io.dispatchery.client.Completions;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.Ref;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;

/** The examples of the README and of docs/task-graphs.md. */
final class TaskGraphs {
    private TaskGraphs() {}

    record Model(double rate, double loss) implements Comparable<Model> {
        @Override
        public int compareTo(Model other) {
            return Double.compare(loss, other.loss);
        }
    }

    static double[] load(Path path) throws IOException {
        return Files.readAllLines(path).stream()
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    static Model train(double[] rows, double rate) {
        return new Model(rate, Math.abs(Arrays.stream(rows).average().orElseThrow() - rate));
    }

    static Model bestModel(Dispatchery cluster, Path path) throws Exception {
        Ref<double[]> data = cluster.compute(() -> load(path));
        List<Ref<Model>> models = Stream.of(0.01, 0.1, 1.0)
                .map(rate -> cluster.compute(data, rows -> train(rows, rate)))
                .toList();
        Model best = cluster.compute(models, Collections::min).get();
        return best;
    }

    static Model firstGoodModel(List<Ref<Model>> models) throws Exception {
        for (Ref<Model> model : Completions.of(models)) {
            if (model.get().loss() < 0.05) {
                models.forEach(other -> other.cancel(true));
                return model.get();
            }
        }
        throw new IllegalStateException("no model is good enough");
    }

    /** It stands for a native parser, which some files crash and others send into a loop. */
    static String convert(String file) {
        if (file.equals("crash")) {
            Runtime.getRuntime().halt(139);
        }
        while (file.equals("loop")) {
            Thread.onSpinWait();
        }
        return "converted";
    }

    static Map<String, String> convertAll(List<String> files) throws InterruptedException {
        Map<String, String> outcomes = new TreeMap<>();
        JobOptions guarded = JobOptions.defaults().tries(1).attemptTimeout(Duration.ofSeconds(5));
        try (Dispatchery pool = Dispatchery.builder()
                .backend("process")
                .executors(2)
                .cores(1)
                .set("task.kill.grace", "1s")
                .start()) {
            Map<String, Ref<String>> results = new TreeMap<>();
            files.forEach(file -> results.put(file, pool.compute(() -> convert(file), guarded)));
            for (String file : files) {
                try {
                    outcomes.put(file, results.get(file).get());
                } catch (ExecutionException e) {
                    outcomes.put(file, e.getMessage());
                }
            }
        }
        return outcomes;
    }
}
