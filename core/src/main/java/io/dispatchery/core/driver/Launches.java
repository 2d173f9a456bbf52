package io.dispatchery.core.driver;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.core.executor.ExecutorArguments;
import io.dispatchery.core.rpc.RpcSettings;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.core.settings.ExecutorSettings;
import io.dispatchery.core.settings.ProfileSettings;
import java.io.File;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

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

    /**
     * The serial and parallel collectors leave the safepoints out of loops over an {@code int}. While the JVM waits for
     * such a loop it stops all other threads, and so the heartbeats too. These are the other collectors' defaults.
     */
    private static final List<String> SAFEPOINTS_IN_LOOPS =
            List.of("-XX:+UseCountedLoopSafepoints", "-XX:LoopStripMiningIter=1000");

    private static final List<String> COLLECTORS =
            List.of("UseSerialGC", "UseParallelGC", "UseG1GC", "UseZGC", "UseShenandoahGC");

    /** With no profile, the executor is as the settings describe it. */
    ExecutorLaunch describe(String executorId, @Nullable ExecutorProfile profile) {
        Map<String, String> own = profile == null ? Map.of() : ProfileSettings.write(profile);
        Map<String, String> all = new HashMap<>(choices.settings().asMap());
        all.putAll(own);
        Settings settings = Settings.of(all);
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
        for (String directory : settings.get(ExecutorSettings.PLUGINS)) {
            arguments.addAll(List.of("--plugins", directory));
        }
        for (Map.Entry<String, String> setting : own.entrySet()) {
            arguments.addAll(List.of("--set", setting.getKey() + "=" + setting.getValue()));
        }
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
        return ExecutorLaunch.builder(applicationId, executorId)
                .profile(ProfileSettings.read(settings))
                .javaOptions(javaOptions(settings, cores))
                .classPath(settings.get(ExecutorSettings.CLASS_PATH))
                .mainClass(MAIN_CLASS)
                .arguments(List.copyOf(arguments))
                .environment(settings.get(ExecutorSettings.ENVIRONMENT))
                .credentials(credentials)
                .build();
    }

    private List<Setting<?>> neededToConnect() {
        List<Setting<?>> needed = new ArrayList<>(RpcSettings.ALL);
        needed.addAll(choices.transport().settings());
        needed.addAll(ExecutorSettings.ADDRESS);
        needed.add(StandardSettings.SCRATCH_DIRECTORY);
        return needed;
    }

    /** The user's options come last, so they win. Ours win over those in a node's {@code JAVA_TOOL_OPTIONS}. */
    private static List<String> javaOptions(Settings settings, int cores) {
        List<String> own = settings.get(ExecutorSettings.JAVA_OPTIONS);
        List<String> options = new ArrayList<>();
        // A least heap from the environment could be above the most, and zero leaves it to the JVM.
        options.addAll(List.of("-Xms0", "-Xmx" + settings.get(StandardSettings.MEMORY) / 1024 + "k"));

        // A JVM cannot change its default charset once it has heard from the driver.
        options.add("-Dfile.encoding=" + Charset.defaultCharset().name());
        options.addAll(PATIENT_COMPILERS);
        options.addAll(SAFEPOINTS_IN_LOOPS);
        if (System.getProperty("os.name").equals("Linux")) {
            options.add("-XX:+UseTransparentHugePages");
        }
        options.addAll(collectorOptions(settings, cores));
        List<String> libraries = settings.get(ExecutorSettings.LIBRARY_PATH);
        if (!libraries.isEmpty()) {
            options.add("-Djava.library.path=" + String.join(File.pathSeparator, libraries));
        }
        options.addAll(own);
        return List.copyOf(options);
    }

    /** A JVM refuses two collectors. Ours gives way to a choice that the driver can see, and undoes any other. */
    private static List<String> collectorOptions(Settings settings, int cores) {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.putAll(settings.get(ExecutorSettings.ENVIRONMENT));
        boolean chosen = choosesCollector(String.join(" ", settings.get(ExecutorSettings.JAVA_OPTIONS)));
        for (String variable : ExecutorArguments.OPTION_VARIABLES) {
            if (!chosen && choosesCollector(environment.getOrDefault(variable, ""))) {
                return List.of();
            }
        }
        List<String> options = new ArrayList<>();
        COLLECTORS.forEach(collector -> options.add("-XX:-" + collector));
        if (!chosen) {
            options.add(cores == 1 ? "-XX:+UseSerialGC" : "-XX:+UseParallelGC");
            // A heap that shrank after one stage would fault its pages in again for the next.
            options.add("-XX:MaxHeapFreeRatio=100");
        }
        return options;
    }

    private static boolean choosesCollector(String options) {
        return options.contains("-XX:+UseEpsilonGC")
                || COLLECTORS.stream().anyMatch(collector -> options.contains("-XX:+" + collector));
    }
}
