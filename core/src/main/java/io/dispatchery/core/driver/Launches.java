package io.dispatchery.core.driver;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.executor.ExecutorArguments;
import io.dispatchery.core.rpc.RpcSettings;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.core.settings.ExecutorSettings;
import java.io.File;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Describes how to start an executor of this application. */
record Launches(String applicationId, Choices choices, Secret secret, URI driverUrl) {
    private static final String MAIN_CLASS = "io.dispatchery.core.executor.ExecutorMain";

    /**
     * Code that runs for each record passes these counts within milliseconds. Code that runs at the start, or for each
     * task, does not, and on a small machine compiling it early takes more CPU than it gives back.
     */
    private static final List<String> PATIENT_COMPILERS = List.of(
            "-XX:Tier3InvocationThreshold=600",
            "-XX:Tier3MinInvocationThreshold=300",
            "-XX:Tier3CompileThreshold=6000",
            "-XX:Tier4InvocationThreshold=50000",
            "-XX:Tier4MinInvocationThreshold=5000",
            "-XX:Tier4CompileThreshold=100000");

    ExecutorLaunch describe(String executorId) {
        Settings settings = choices.settings();
        int cores = settings.get(StandardSettings.CORES);
        List<String> arguments = new ArrayList<>(List.of(
                "--driver",
                driverUrl.toString(),
                "--id",
                executorId,
                "--cores",
                Integer.toString(cores),
                "--app-id",
                applicationId));
        List<String> secretSettings = new ArrayList<>();
        for (Setting<?> setting : neededToConnect()) {
            String text = settings.asMap().get(setting.key());
            if (text != null && setting.secret()) {
                secretSettings.add(setting.key() + "=" + text);
            } else if (text != null) {
                arguments.addAll(List.of("--set", setting.key() + "=" + text));
            }
        }
        Map<String, String> credentials = new TreeMap<>();
        credentials.put(ExecutorLaunch.SECRET_VARIABLE, secret.reveal());
        if (!secretSettings.isEmpty()) {
            credentials.put(ExecutorArguments.SETTINGS_VARIABLE, ExecutorArguments.encode(secretSettings));
        }
        return new ExecutorLaunch(
                applicationId,
                executorId,
                cores,
                settings.get(StandardSettings.MEMORY),
                javaOptions(settings, cores),
                settings.get(ExecutorSettings.CLASS_PATH),
                MAIN_CLASS,
                List.copyOf(arguments),
                settings.get(ExecutorSettings.ENVIRONMENT),
                credentials);
    }

    private List<Setting<?>> neededToConnect() {
        List<Setting<?>> needed = new ArrayList<>(RpcSettings.ALL);
        needed.addAll(choices.transport().settings());
        needed.add(StandardSettings.SCRATCH_DIRECTORY);
        return needed;
    }

    /** The user's options come last, so they win. A JVM refuses two collectors, so ours gives way. */
    private static List<String> javaOptions(Settings settings, int cores) {
        List<String> own = settings.get(ExecutorSettings.JAVA_OPTIONS);
        List<String> options = new ArrayList<>();
        options.add("-Xmx" + settings.get(StandardSettings.MEMORY) / 1024 + "k");
        options.add("-XX:-UsePerfData");
        options.addAll(PATIENT_COMPILERS);
        if (System.getProperty("os.name").equals("Linux")) {
            options.add("-XX:+UseTransparentHugePages");
        }
        boolean choosesCollector = false;
        for (String option : own) {
            choosesCollector |= option.startsWith("-XX:+Use") && option.endsWith("GC");
        }
        if (!choosesCollector) {
            options.add(cores == 1 ? "-XX:+UseSerialGC" : "-XX:+UseParallelGC");
            // A heap that shrank after one stage would fault its pages in again for the next.
            options.add("-XX:MaxHeapFreeRatio=100");
        }
        List<String> libraries = settings.get(ExecutorSettings.LIBRARY_PATH);
        if (!libraries.isEmpty()) {
            options.add("-Djava.library.path=" + String.join(File.pathSeparator, libraries));
        }
        options.addAll(own);
        return List.copyOf(options);
    }
}
