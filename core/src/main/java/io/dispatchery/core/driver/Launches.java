package io.dispatchery.core.driver;

import com.google.common.net.InetAddresses;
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
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Describes how to start an executor of this application. */
record Launches(String applicationId, Choices choices, Secret secret, URI driverUrl) {
    private static final String MAIN_CLASS = "io.dispatchery.core.executor.ExecutorMain";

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
                .javaOptions(JavaOptions.of(settings, Math.min(cores, mostProcessors())))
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

    /** Executors that reach the driver on loopback share its processors. Those of other machines are unknown. */
    private int mostProcessors() {
        String host = String.valueOf(driverUrl.getHost());
        return InetAddresses.isUriInetAddress(host)
                        && InetAddresses.forUriString(host).isLoopbackAddress()
                ? Runtime.getRuntime().availableProcessors()
                : Integer.MAX_VALUE;
    }
}
