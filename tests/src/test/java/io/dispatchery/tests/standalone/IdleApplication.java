package io.dispatchery.tests.standalone;

import io.dispatchery.api.backend.DriverInfo;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.standalone.StandaloneSchedulerBackend;
import io.dispatchery.backend.standalone.protocol.Booking;
import io.dispatchery.backend.standalone.protocol.Command;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import io.dispatchery.core.host.HostContext;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.transport.netty.NettyTransportProvider;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The real backend with no driver behind it. Its executors are JVMs that only wait, and so start quickly. */
final class IdleApplication extends HostContext implements SchedulerBackend.Context {
    final Map<String, String> queued = new ConcurrentHashMap<>();
    final Set<String> running = ConcurrentHashMap.newKeySet();
    final Map<String, ExitCause> exits = new ConcurrentHashMap<>();
    final SchedulerBackend backend;

    private final Site site;
    private final ExecutorLaunch template;
    private RpcNode node;

    IdleApplication(Site site, String id, String... settings) throws Exception {
        super(id, Settings.of(site.settings(settings)), Site.LOADER, new Scratch(() -> site.directory, "app"));
        this.site = site;
        template = ExecutorLaunch.builder(id, "{{EXECUTOR_ID}}")
                .profile(ExecutorProfile.of(1, settings().get(StandardSettings.MEMORY)))
                .javaOptions(List.of("-Xmx16m", "-XX:+UseSerialGC", "-Xint"))
                .mainClass(Idle.class.getName())
                .arguments(List.of("{{EXECUTOR_ID}} at {{WORKER_URL}}"))
                .credentials(Map.of(ExecutorLaunch.SECRET_VARIABLE, "the-secret-of-an-application"))
                .build();
        backend = site.teardown.add(new StandaloneSchedulerBackend.Provider().create(this));
        backend.driverStarted(new DriverInfo(site.url, template, Optional.empty()));
    }

    static final class Idle {
        public static void main(String[] arguments) throws IOException {
            System.out.println("idle " + arguments[0]);
            System.in.read();
        }

        private Idle() {}
    }

    IdleApplication ask(String... executorIds) throws Exception {
        for (String executorId : executorIds) {
            backend.start(Command.of(template).launch(new Booking(new ExecutorKey(applicationId(), executorId), 1, 0)));
        }
        return this;
    }

    /** Falls silent, as if its process had been killed. */
    void vanish() {
        node.close();
    }

    @Override
    public void queued(String executorId, String reason) {
        queued.put(executorId, reason);
    }

    @Override
    public void running(String executorId) {
        running.add(executorId);
    }

    @Override
    public void draining(String executorId, Duration notice) {}

    @Override
    public void exited(String executorId, ExitCause cause) {
        exits.putIfAbsent(executorId, cause);
    }

    @Override
    public AutoCloseable startInThisJvm(ExecutorLaunch launch) {
        throw new UnsupportedOperationException();
    }

    @Override
    public RpcEnv openRpc(String secret) {
        node = site.teardown.add(new RpcNode(new NettyTransportProvider().create(this), Secret.of(secret), settings()));
        return node;
    }
}
