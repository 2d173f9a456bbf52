package io.dispatchery.benchmarks;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.taskexecutor.TaskExecutorResourceUtils;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/**
 * A standalone session cluster of Flink on loopback: the client and the JobManager in this JVM, and two TaskManagers with
 * a slot each. Arguments: mode, workloads.
 */
public final class FlinkPeer {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("worker")) {
            PeerWorkers.endWithParent();
            Configuration settings = TaskExecutorResourceUtils.adjustForLocalExecution(settings(args[1]));
            System.exit(TaskManagerRunner.runTaskManager(
                    settings, PluginUtils.createPluginManagerFromRootFolder(settings)));
        }
        String port = freePort();
        Configuration settings = settings(port);
        settings.setString("rest.port", freePort());
        PeerWorkers.start(FlinkPeer.class, port);
        new StandaloneSessionClusterEntrypoint(settings.clone()).startCluster();
        FlinkEveryday jobs = new FlinkEveryday(settings);
        jobs.awaitWorkers();
        Workloads.reportStart();
        for (String name : List.of(args).subList(1, args.length)) {
            Workloads.time(name, jobs.named(name));
        }
        System.exit(0);
    }

    private static Configuration settings(String jobManagerPort) {
        Configuration settings = Configuration.fromMap(Map.ofEntries(
                Map.entry("jobmanager.rpc.port", jobManagerPort),
                Map.entry("execution.target", "remote"),
                Map.entry("execution.runtime-mode", "BATCH"),
                Map.entry("execution.batch.adaptive.auto-parallelism.enabled", "false"),
                Map.entry("parallelism.default", "2"),
                Map.entry("pipeline.object-reuse", "true"),
                Map.entry(
                        "pipeline.serialization-config",
                        "[{java.util.LinkedHashMap: {type: kryo}}, {java.util.ArrayList: {type: kryo}}]"),
                Map.entry("restart-strategy.type", "none"),
                Map.entry("slotmanager.requirement-check.delay", "0 ms"),
                Map.entry("cluster.registration.error-delay", "100 ms"),
                Map.entry("taskmanager.numberOfTaskSlots", "1"),
                Map.entry("taskmanager.memory.managed.size", "512m"),
                Map.entry("taskmanager.memory.network.min", "128m"),
                Map.entry("taskmanager.memory.network.max", "128m")));
        for (String address : List.of(
                "jobmanager.rpc.address",
                "jobmanager.bind-host",
                "taskmanager.host",
                "taskmanager.bind-host",
                "rest.address",
                "rest.bind-address")) {
            settings.setString(address, "127.0.0.1");
        }
        return settings;
    }

    private static String freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return String.valueOf(socket.getLocalPort());
        }
    }
}
