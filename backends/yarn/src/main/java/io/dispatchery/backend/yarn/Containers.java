package io.dispatchery.backend.yarn;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.backend.launch.NodeSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;

/** Which executor waits for a container, and which has one. It does no I/O, and one thread uses it. */
final class Containers {
    /** The default wait of both of YARN's schedulers between marking a container and killing it. */
    private static final Duration PREEMPTION_NOTICE = Duration.ofSeconds(15);

    /** YARN's default for a node that leaves gracefully. */
    private static final Duration DECOMMISSION_NOTICE = Duration.ofHours(1);

    private final SchedulerBackend.Context context;
    private final AMRMClient<ContainerRequest> master;
    private final Resource largest;
    private final BiConsumer<Container, ExecutorLaunch> launcher;
    private final Map<String, Waiting> waiting = new LinkedHashMap<>();
    private final Map<ContainerId, Placed> placed = new HashMap<>();
    private final Blacklist blacklist;

    Containers(
            SchedulerBackend.Context context,
            AMRMClient<ContainerRequest> master,
            Resource largest,
            BiConsumer<Container, ExecutorLaunch> launcher) {
        this.context = context;
        this.master = master;
        this.largest = largest;
        this.launcher = launcher;
        this.blacklist = new Blacklist(master);
    }

    void request(ExecutorLaunch launch) {
        Resource size = Resource.newInstance(NodeSettings.mebibytes(launch, context.settings()), launch.cores());
        if (size.getMemorySize() > largest.getMemorySize() || launch.cores() > largest.getVirtualCores()) {
            context.exited(
                    launch.executorId(),
                    ExitCause.failed("an executor needs " + size + " and YARN allows at most " + largest
                            + "; lower executor.memory or executor.cores"));
        } else {
            ContainerRequest request = new ContainerRequest(size, null, null, Priority.newInstance(1));
            waiting.put(launch.executorId(), new Waiting(launch, request, System.nanoTime()));
            master.addContainerRequest(request);
        }
    }

    void release(String executorId, ExitCause cause) {
        Waiting unwanted = waiting.remove(executorId);
        if (unwanted != null) {
            master.removeContainerRequest(unwanted.request);
            context.exited(executorId, cause);
        }
        for (Placed holder : List.copyOf(placed.values())) {
            if (holder.executorId.equals(executorId)) {
                placed.remove(holder.container.getId());
                master.releaseAssignedContainer(holder.container.getId());
                context.exited(executorId, cause);
            }
        }
    }

    /** YARN has one blacklist for all requests. The latest knows the most nodes, and the oldest has waited longest. */
    void avoidNodes() {
        List<Waiting> all = List.copyOf(waiting.values());
        if (!all.isEmpty()) {
            blacklist.update(
                    all.get(all.size() - 1).launch.avoidedNodes(),
                    Duration.ofNanos(System.nanoTime() - all.get(0).since));
        }
    }

    void update(AllocateResponse news) {
        news.getAllocatedContainers().forEach(this::assign);
        for (ContainerStatus status : news.getCompletedContainersStatuses()) {
            Placed holder = placed.remove(status.getContainerId());
            if (holder != null) {
                context.exited(
                        holder.executorId,
                        Exits.cause(
                                status.getContainerId().toString(),
                                status.getExitStatus(),
                                Objects.requireNonNullElse(status.getDiagnostics(), "")));
            }
        }
        warn(news);
        for (String executorId : waiting.keySet()) {
            context.queued(
                    executorId, "waiting for a YARN container; the queue has room for " + news.getAvailableResources());
        }
    }

    /** All executors have one size. YARN may grant a container for a request that was just withdrawn. */
    private void assign(Container container) {
        Iterator<Waiting> oldest = waiting.values().iterator();
        if (!oldest.hasNext()) {
            master.releaseAssignedContainer(container.getId());
            return;
        }
        Waiting next = oldest.next();
        oldest.remove();
        master.removeContainerRequest(next.request);
        placed.put(container.getId(), new Placed(next.launch.executorId(), container));
        launcher.accept(container, next.launch);
    }

    private void warn(AllocateResponse news) {
        Set<ContainerId> marked = new HashSet<>();
        PreemptionMessage preemption = news.getPreemptionMessage();
        if (preemption != null && preemption.getStrictContract() != null) {
            preemption.getStrictContract().getContainers().forEach(container -> marked.add(container.getId()));
        }
        if (preemption != null && preemption.getContract() != null) {
            preemption.getContract().getContainers().forEach(container -> marked.add(container.getId()));
        }
        Map<NodeId, Duration> leaving = new HashMap<>();
        for (NodeReport node : news.getUpdatedNodes()) {
            if (node.getNodeState() == NodeState.DECOMMISSIONING) {
                Integer seconds = node.getDecommissioningTimeout();
                leaving.put(
                        node.getNodeId(),
                        seconds == null || seconds < 0 ? DECOMMISSION_NOTICE : Duration.ofSeconds(seconds));
            }
        }
        placed.forEach((id, holder) -> {
            Duration notice = marked.contains(id) ? PREEMPTION_NOTICE : leaving.get(holder.container.getNodeId());
            if (notice != null) {
                context.draining(holder.executorId, notice);
            }
        });
    }

    /** Withdraws the requests that wait, for core to make again after a pause. */
    void refuse(String reason) {
        List.copyOf(waiting.keySet()).forEach(executorId -> release(executorId, ExitCause.preempted(reason)));
    }

    /** The application is over: its executors are gone, and there will be no more. */
    void end(ExitCause cause) {
        waiting.keySet().forEach(executorId -> context.exited(executorId, cause));
        placed.values().forEach(holder -> context.exited(holder.executorId, cause));
        waiting.clear();
        placed.clear();
    }

    boolean areAwaited() {
        return !waiting.isEmpty();
    }

    List<Container> held() {
        return placed.values().stream().map(Placed::container).toList();
    }

    private record Waiting(ExecutorLaunch launch, ContainerRequest request, long since) {}

    private record Placed(String executorId, Container container) {}
}
