package io.dispatchery.standalone.worker;

import com.sun.management.OperatingSystemMXBean;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.MasterLink;
import io.dispatchery.backend.standalone.protocol.Masters;
import io.dispatchery.backend.standalone.protocol.Masters.Contact;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import io.dispatchery.backend.standalone.protocol.WorkerOffer;
import io.dispatchery.core.host.Teardown;
import io.dispatchery.core.host.Threads;
import io.dispatchery.core.rpc.ListenAddress;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.settings.ExecutorSettings;
import io.dispatchery.standalone.ClusterNode;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Offers this machine's cores and memory to a Master, and runs executors as its children. */
public final class Worker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

    private final Teardown teardown = new Teardown();
    private final URI url;

    /**
     * Waits for a Master for as long as it takes, and registers. Unless {@code host} is set, it listens on the address
     * by which it reaches that Master.
     *
     * @param plugins the directories of plugins that its executors load
     */
    public Worker(Settings settings, ClassLoader loader, List<Path> plugins) throws InterruptedException {
        try {
            List<URI> addresses = StandaloneSettings.masters(settings);
            Threads threads = teardown.add(new Threads("worker", loader));
            RpcNode rpc = ClusterNode.open(settings, loader, teardown);
            Masters masters = new Masters(rpc, addresses);
            Set<String> told = new HashSet<>();
            Contact first = masters.reach(ChronoUnit.FOREVER.getDuration(), reason -> {
                if (told.add(reason)) {
                    LOG.warn("Waiting for a Master: {}", reason);
                }
            });
            WorkDirectory work = teardown.add(new WorkDirectory(settings));
            ListenAddress where = ListenAddress.of(settings, first.peer().localHost(), 0);
            url = rpc.listen(where);
            String host = Objects.requireNonNullElse(
                    url.getHost(), where.advertisedHost().isEmpty() ? where.host() : where.advertisedHost());
            WorkerOffer offer =
                    new WorkerOffer(UUID.randomUUID().toString(), url.toString(), cores(settings), memory(settings));
            WorkerEndpoint endpoint = new WorkerEndpoint(
                    offer, host.replaceAll("[\\[\\]]", ""), executorArguments(settings, plugins), work, threads, first);
            rpc.register(ClusterMessage.WORKER_ENDPOINT, endpoint);
            MasterLink link = teardown.add(new MasterLink(masters, first, endpoint));
            teardown.then(() -> endpoint.shutDown(settings.get(StandaloneSettings.WORKER_GRACE)));
            link.start().get();
        } catch (ExecutionException e) {
            teardown.close();
            throw new DispatcheryException("the Master did not register the Worker: " + Masters.reason(e), e);
        } catch (RuntimeException | Error | InterruptedException e) {
            teardown.close();
            throw e;
        }
    }

    /** What the Worker adds to each launch. It knows its machine's network best, so its settings win over an application's. */
    private static List<String> executorArguments(Settings settings, List<Path> plugins) {
        List<String> arguments = new ArrayList<>();
        plugins.forEach(directory -> arguments.addAll(List.of("--plugins", directory.toString())));
        for (Setting<?> setting : ExecutorSettings.ADDRESS) {
            String text = settings.asMap().get(setting.key());
            if (text != null) {
                arguments.addAll(List.of("--set", setting.key() + "=" + text));
            }
        }
        return arguments;
    }

    private static int cores(Settings settings) {
        int chosen = settings.get(StandaloneSettings.WORKER_CORES);
        return chosen > 0 ? chosen : Runtime.getRuntime().availableProcessors();
    }

    /** A JVM needs more than its heap, so not all of the memory is offered. */
    private static long memory(Settings settings) {
        long chosen = settings.get(StandaloneSettings.WORKER_MEMORY);
        return chosen > 0
                ? chosen
                : ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                                .getTotalMemorySize()
                        / 4
                        * 3;
    }

    /** Where it serves logs. */
    public URI url() {
        return url;
    }

    /** Drains its executors, for at most {@code standalone.worker.grace}, and leaves no process or file. */
    @Override
    public void close() {
        teardown.close();
    }
}
