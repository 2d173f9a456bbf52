package io.dispatchery.backend.standalone;

import static java.util.Objects.requireNonNull;

import com.google.auto.service.AutoService;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.DriverInfo;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.standalone.protocol.ApplicationDescription;
import io.dispatchery.backend.standalone.protocol.Command;
import io.dispatchery.backend.standalone.protocol.Masters;
import io.dispatchery.backend.standalone.protocol.Masters.Contact;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gets executors from a standalone Master. */
public final class StandaloneSchedulerBackend implements SchedulerBackend {
    private final Context context;
    private final Masters masters;
    private final Contact first;
    private @Nullable AppClient client;

    private StandaloneSchedulerBackend(Context context) throws InterruptedException {
        Settings settings = context.settings();
        int maxCores = settings.get(StandaloneSettings.MAX_CORES);
        if (maxCores > 0 && maxCores < settings.get(StandardSettings.CORES)) {
            throw new DispatcheryException(StandaloneSettings.MAX_CORES.key() + " is below "
                    + StandardSettings.CORES.key() + ", so no executor could start; raise it");
        }
        List<URI> addresses = StandaloneSettings.masters(settings);
        this.context = context;
        this.masters = new Masters(context.openRpc(StandaloneSettings.secret(settings)), addresses);
        this.first = masters.reach(settings.get(StandaloneSettings.REGISTER_TIMEOUT), reason -> {});
    }

    /** The address by which this machine reaches the Master is one that the cluster can route to. */
    @Override
    public Optional<String> driverHost() {
        return Optional.of(first.peer().localHost());
    }

    @Override
    public void driverStarted(DriverInfo driver) throws InterruptedException {
        Settings settings = context.settings();
        ApplicationDescription description = new ApplicationDescription(
                context.applicationId(),
                settings.get(StandardSettings.APPLICATION_NAME),
                settings.get(StandaloneSettings.MAX_CORES),
                driver.template().cores(),
                driver.template().memoryBytes(),
                Command.of(driver.template()),
                driver.console().map(URI::toString).orElse(""),
                // By key, since the console that declares these two is optional.
                settings.asMap().getOrDefault("event-log.dir", ""),
                settings.asMap().getOrDefault("event-log.codec", ""));
        client = new AppClient(description, masters, first, context);
    }

    @Override
    public void start(ExecutorLaunch launch) {
        requireNonNull(client).requestExecutor(launch.executorId(), launch.avoidedNodes());
    }

    @Override
    public void stop(String executorId) {
        if (client != null) {
            client.killExecutor(executorId);
        }
    }

    @Override
    public void close() {
        if (client != null) {
            client.close();
            client = null;
        }
    }

    /** Provides it as {@code standalone}. */
    @AutoService(SchedulerBackend.Provider.class)
    public static final class Provider implements SchedulerBackend.Provider {
        public Provider() {}

        @Override
        public String name() {
            return "standalone";
        }

        @Override
        public List<Setting<?>> settings() {
            return StandaloneSettings.ALL;
        }

        @Override
        public SchedulerBackend create(Context context) throws InterruptedException {
            return new StandaloneSchedulerBackend(context);
        }
    }
}
