package io.dispatchery.tests.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Ref;
import io.dispatchery.tests.docs.TaskGraphs.Model;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskGraphsTest {
    @Test
    void bestModelHasTheLeastLoss(@TempDir Path directory) throws Exception {
        Path rows = Files.write(directory.resolve("rows"), List.of("0.1", "0.2"));
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            assertThat(TaskGraphs.bestModel(cluster, rows).rate()).isEqualTo(0.1);
        }
    }

    @Test
    void firstGoodModelCancelsTheRest() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder().cores(2).start()) {
            Ref<Model> endless = cluster.compute(() -> new LinkedBlockingQueue<Model>().take());

            Model good = TaskGraphs.firstGoodModel(
                    List.of(endless, cluster.compute(() -> new Model(1, 1)), cluster.compute(() -> new Model(2, 0))));

            assertThat(good.rate()).isEqualTo(2);
            assertThat(endless.isCancelled()).isTrue();
        }
    }

    @Test
    void searchFindsTheRateThatFits() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder().cores(2).start()) {
            assertThat(ParameterSearch.searchAndPredict(cluster, List.of(0.01, 9.0, 1.4, 0.1, 4.0), 2))
                    .isCloseTo(6, within(1e-3));
        }
    }

    @Test
    @Tag("large")
    void crashAndEndlessLoopFailOnlyTheirOwnFiles() throws Exception {
        Map<String, String> outcomes = TaskGraphs.convertAll(List.of("a", "crash", "b", "loop", "c", "d"));

        assertThat(outcomes.get("crash")).contains("status 139");
        assertThat(outcomes.get("loop")).contains("attemptTimeout", "TaskGraphs.convert(");
        assertThat(List.of("a", "b", "c", "d"))
                .allMatch(file -> outcomes.get(file).equals("converted"));
    }
}
