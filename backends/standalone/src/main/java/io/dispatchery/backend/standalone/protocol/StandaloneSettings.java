package io.dispatchery.backend.standalone.protocol;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The settings of applications, Masters and Workers of a standalone cluster. */
public final class StandaloneSettings {
    /** The variable that carries the cluster's secret. No executor inherits it. */
    public static final String SECRET_VARIABLE = "DISPATCHERY_CLUSTER_SECRET";

    public static final int DEFAULT_PORT = 7077;

    public static final Setting<List<String>> MASTERS = Setting.list(
            "standalone.masters", "", "The Masters, as `HOST[:PORT]` or URLs. The first that answers is used.");
    public static final Setting<String> SECRET_FILE = Setting.text(
            "standalone.secret.file", "", "A file with the cluster's secret. By default `" + SECRET_VARIABLE + "`.");
    public static final Setting<Integer> MAX_CORES = Setting.integer(
            "standalone.cores.max", 0, 0, Integer.MAX_VALUE, "The most cores that the application holds. With 0, any.");
    public static final Setting<Duration> REGISTER_TIMEOUT = Setting.duration(
            "standalone.register.timeout", "15s", "How long a new application tries to register with a Master.");
    public static final Setting<Duration> TIMEOUT = Setting.duration(
            "standalone.timeout", "30s", "How long a Master waits for a silent Worker or application.");
    public static final Setting<Integer> WORKER_CORES = Setting.integer(
            "standalone.worker.cores", 0, 0, 100_000, "The cores that a Worker offers. With 0, its processors.");
    public static final Setting<Long> WORKER_MEMORY = Setting.size(
            "standalone.worker.memory", "0", "The heap that a Worker offers. With 0, three quarters of its memory.");
    public static final Setting<Duration> WORKER_GRACE = Setting.duration(
            "standalone.worker.grace", "30s", "How long a Worker that is told to end lets its executors drain.");

    public static final List<Setting<?>> ALL = List.of(
            MASTERS, SECRET_FILE, MAX_CORES, REGISTER_TIMEOUT, TIMEOUT, WORKER_CORES, WORKER_MEMORY, WORKER_GRACE);

    private StandaloneSettings() {}

    /** The Masters' addresses. One with no scheme gets that of the chosen transport. */
    public static List<URI> masters(Settings settings) {
        List<String> masters = settings.get(MASTERS);
        if (masters.isEmpty()) {
            throw new DispatcheryException(
                    "no Master is named; set " + MASTERS.key() + " to the address that `dispatchery master` printed");
        }
        return masters.stream().map(master -> address(master, settings)).toList();
    }

    private static URI address(String master, Settings settings) {
        // Only brackets can set an IPv6 address apart from a port.
        String host = master.matches("[^\\[/]*:[^/]*:[^/]*") ? "[" + master + "]" : master;
        String port = host.matches(".*:\\d+") ? "" : ":" + DEFAULT_PORT;
        try {
            return new URI(master.contains("://") ? master : transport(settings) + "://" + host + port);
        } catch (URISyntaxException e) {
            throw new DispatcheryException(
                    "bad Master \"" + master + "\"; write HOST, HOST:PORT, [IPV6]:PORT or a URL", e);
        }
    }

    public static String transport(Settings settings) {
        String chosen = settings.get(StandardSettings.TRANSPORT);
        return chosen.isEmpty() ? "netty" : chosen;
    }

    public static String secret(Settings settings) {
        String file = settings.get(SECRET_FILE);
        String secret;
        try {
            secret = file.isEmpty() ? System.getenv(SECRET_VARIABLE) : Files.readString(Path.of(file));
        } catch (IOException | InvalidPathException e) {
            throw new DispatcheryException(
                    "cannot read the cluster's secret from " + file + " ("
                            + e.getClass().getSimpleName() + "); set " + SECRET_FILE.key() + " to a readable text file",
                    e);
        }
        if (secret == null || secret.isBlank()) {
            throw new DispatcheryException("a standalone cluster needs a secret; put the same long random text in "
                    + whereTheSecretGoes() + ", for the Master, its Workers and its applications");
        }
        return secret.strip();
    }

    static String whereTheSecretGoes() {
        return SECRET_VARIABLE + ", or in a file named by the setting " + SECRET_FILE.key();
    }
}
