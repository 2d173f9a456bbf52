package io.dispatchery.core.driver;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.executor.ExecutorArguments;
import io.dispatchery.core.settings.ExecutorSettings;
import java.io.File;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the options of an executor's JVM from the settings. */
final class JavaOptions {
    private static final List<String> COLLECTORS =
            List.of("UseSerialGC", "UseParallelGC", "UseG1GC", "UseZGC", "UseShenandoahGC");

    /**
     * A full collection stops the heartbeats. One thread takes up to 4.5 s for a gigabyte of small objects, and two take 3 s,
     * so one thread in this heap, and more in twice that, keep within {@code executor.timeout}.
     */
    private static final long LARGEST_HEAP_OF_ONE_THREAD = 2L << 30;

    /**
     * The serial collector needs the least memory. The parallel one, even with one thread, moves an object together with its
     * parts, so that a lookup in a large map misses the processor's cache less often.
     */
    private static final long LEAST_PARALLEL_HEAP = 1L << 30;

    private JavaOptions() {}

    /**
     * The user's options come last, so they win. Ours win over those in a node's {@code JAVA_TOOL_OPTIONS}.
     *
     * @param processors how many the executor can keep busy without taking those of its neighbours
     */
    static List<String> of(Settings settings, int processors) {
        List<String> options = new ArrayList<>();
        // A least heap from the environment could be above the most, and zero leaves it to the JVM.
        options.addAll(List.of("-Xms0", "-Xmx" + settings.get(StandardSettings.MEMORY) / 1024 + "k"));

        // A JVM cannot change its default charset once it has heard from the driver.
        options.add("-Dfile.encoding=" + Charset.defaultCharset().name());

        List<String> own = settings.get(ExecutorSettings.JAVA_OPTIONS);
        boolean ownCollector = choosesCollector(String.join(" ", own));
        List<String> tuning = tuning(settings, processors, ownCollector || environmentChoosesCollector(settings));
        if (ownCollector || choosesCollector(String.join(" ", tuning))) {
            // A JVM refuses two collectors, and a node's environment may choose one that the driver cannot see.
            COLLECTORS.forEach(collector -> options.add("-XX:-" + collector));
        }
        options.addAll(tuning);
        List<String> libraries = settings.get(ExecutorSettings.LIBRARY_PATH);
        if (!libraries.isEmpty()) {
            options.add("-Djava.library.path=" + String.join(File.pathSeparator, libraries));
        }
        options.addAll(own);
        return List.copyOf(options);
    }

    /** The words after a collector are meant for it, so they give way to another collector as it does. */
    private static List<String> tuning(Settings settings, int processors, boolean otherCollector) {
        String collector = collector(settings.get(StandardSettings.MEMORY), processors);
        // The JVM counts in the same way, but from all the processors of its machine.
        int threads = processors <= 8 ? processors : 8 + (int) ((processors - 8L) * 5 / 8);
        List<String> tuning = new ArrayList<>();
        for (String word : settings.get(ExecutorSettings.JAVA_TUNING)) {
            String option =
                    word.replace("{{COLLECTOR}}", collector).replace("{{GC_THREADS}}", Integer.toString(threads));
            if (otherCollector && choosesCollector(option)) {
                break;
            }
            // Any other system's JVM refuses this option.
            if (!option.equals("-XX:+UseTransparentHugePages")
                    || System.getProperty("os.name").equals("Linux")) {
                tuning.add(option);
            }
        }
        return tuning;
    }

    private static String collector(long heap, int processors) {
        if (processors == 1 && heap < LEAST_PARALLEL_HEAP) {
            return "Serial";
        }
        return heap <= Math.min(processors, 2) * LARGEST_HEAP_OF_ONE_THREAD ? "Parallel" : "G1";
    }

    private static boolean environmentChoosesCollector(Settings settings) {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.putAll(settings.get(ExecutorSettings.ENVIRONMENT));
        return ExecutorArguments.OPTION_VARIABLES.stream()
                .anyMatch(variable -> choosesCollector(environment.getOrDefault(variable, "")));
    }

    private static boolean choosesCollector(String options) {
        return options.contains("-XX:+UseEpsilonGC")
                || COLLECTORS.stream().anyMatch(collector -> options.contains("-XX:+" + collector));
    }
}
