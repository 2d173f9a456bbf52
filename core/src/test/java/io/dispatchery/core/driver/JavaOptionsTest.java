package io.dispatchery.core.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test asks a real JVM, which takes its machine to have 64 processors, what the options have made of it. */
class JavaOptionsTest {
    @ParameterizedTest
    @CsvSource({
        "1, 512m, Serial",
        "1, 1g, Parallel",
        "1, 2g, Parallel",
        "1, 3g, G1",
        "2, 4g, Parallel",
        "2, 5g, G1",
        "1, 200g, G1",
        "64, 200g, G1"
    })
    void onlyASmallHeapIsCollectedInOnePause(int cores, String memory, String collector) throws Exception {
        assertThat(flags(cores, Map.of("executor.memory", memory)))
                .containsEntry("Use" + collector + "GC", "true")
                .containsEntry("ExplicitGCInvokesConcurrent", "true");
    }

    @ParameterizedTest
    @CsvSource({"4, 1g, 4", "4, 50g, 4", "64, 200g, 43"})
    void collectorHasThreadsForTheExecutorsCoresOnly(int cores, String memory, String threads) throws Exception {
        assertThat(flags(cores, Map.of("executor.memory", memory))).containsEntry("ParallelGCThreads", threads);
    }

    @Test
    void optionsWinAndKeepTheRestOfTheTuning() throws Exception {
        assertThat(flags(2, Map.of("executor.java.options", "-XX:ParallelGCThreads=7")))
                .containsEntry("ParallelGCThreads", "7")
                .containsEntry("UseParallelGC", "true")
                .containsEntry("Tier3InvocationThreshold", "600");
    }

    @ParameterizedTest
    @CsvSource({"executor.java.options, -XX:+UseSerialGC", "executor.env, JAVA_TOOL_OPTIONS=-XX:+UseSerialGC"})
    void usersCollectorReplacesOursAndItsOptions(String key, String value) throws Exception {
        assertThat(flags(2, Map.of(key, value)))
                .containsEntry("UseParallelGC", "false")
                .containsEntry("MaxHeapFreeRatio", "70")
                .containsEntry("UseCountedLoopSafepoints", "true");
    }

    @ParameterizedTest
    @CsvSource({"'', UseG1GC", "-XX:+UseSerialGC, UseSerialGC"})
    void tuningCanBeReplaced(String tuning, String collector) throws Exception {
        assertThat(flags(2, Map.of("executor.java.tuning", tuning)))
                .containsEntry(collector, "true")
                .containsEntry("Tier3InvocationThreshold", "200")
                .containsEntry("MaxHeapSize", Long.toString(1L << 30));
    }

    private static Map<String, String> flags(int cores, Map<String, String> settings) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:ActiveProcessorCount=64", "-XX:+AlwaysActAsServerClassMachine"));
        command.addAll(JavaOptions.of(Settings.of(settings), cores));
        command.addAll(List.of("-XX:+PrintFlagsFinal", "-version"));
        Process java = new ProcessBuilder(command).redirectErrorStream(true).start();
        List<String> lines = java.inputReader().lines().toList();
        assertThat(java.waitFor()).as(String.join("\n", lines)).isZero();
        Map<String, String> flags = new HashMap<>();
        for (String line : lines) {
            String[] words = line.strip().split("\\s+", -1);
            if (words.length > 3 && words[2].equals("=")) {
                flags.put(words[1], words[3]);
            }
        }
        return flags;
    }
}
