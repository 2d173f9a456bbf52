package io.dispatchery.benchmarks;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.IExecutorService;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/**
 * The task workloads on Hazelcast's executor service, or in mode {@code everyday} those jobs on Jet: this JVM, which holds
 * no data, and two worker JVMs, on loopback. Arguments: mode, workloads.
 */
public final class HazelcastPeer {
    private record Increment(int index) implements Callable<Long>, Serializable {
        @Override
        public Long call() {
            return index + 1L;
        }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("worker")) {
            PeerWorkers.endWithParent();
            join(false, args[1].equals("everyday"));
            return;
        }
        boolean everyday = args[0].equals("everyday");
        PeerWorkers.start(HazelcastPeer.class, args[0]);
        HazelcastInstance self = join(true, everyday);
        while (self.getCluster().getMembers().size() < 3) {
            Thread.sleep(5);
        }
        List<Member> workers = self.getCluster().getMembers().stream()
                .filter(m -> !m.localMember())
                .toList();
        IExecutorService service = self.getExecutorService("peer");
        tasks(service, workers, 2);
        Workloads.reportStart();
        for (String name : List.of(args).subList(1, args.length)) {
            switch (name) {
                case "tasks" -> Workloads.time(name, () -> tasks(service, workers, Workloads.TASKS));
                case "call" -> Workloads.latency(name, Workloads.CALLS, () -> tasks(service, workers, 1));
                default -> {
                    if (everyday) { // The executor service has no shuffle.
                        Workloads.time(name, new JetEveryday(self).named(name));
                    }
                }
            }
        }
        System.exit(0);
    }

    private static long tasks(IExecutorService service, List<Member> workers, int count) throws Exception {
        List<Future<Long>> results = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            results.add(service.submitToMember(new Increment(i), workers.get(i % workers.size())));
        }
        long sum = 0;
        for (Future<Long> result : results) {
            sum += result.get();
        }
        return sum;
    }

    /** Every form of discovery and reporting is off: members meet on loopback only. */
    private static HazelcastInstance join(boolean lite, boolean jet) {
        Config config = new Config().setLiteMember(lite);
        config.setProperty("hazelcast.phone.home.enabled", "false");
        config.setProperty("hazelcast.socket.bind.any", "false");
        config.setProperty("hazelcast.local.localAddress", "127.0.0.1");
        config.setProperty("hazelcast.wait.seconds.before.join", "0");
        config.setProperty("hazelcast.logging.type", "none");
        config.getNetworkConfig().getInterfaces().setEnabled(true).addInterface("127.0.0.1");
        JoinConfig join = config.getNetworkConfig().getJoin();
        join.getAutoDetectionConfig().setEnabled(false);
        join.getMulticastConfig().setEnabled(false);
        join.getTcpIpConfig().setEnabled(true).addMember("127.0.0.1");
        config.getExecutorConfig("peer").setPoolSize(1).setStatisticsEnabled(false);
        if (jet) {
            configureJet(config);
        }
        return Hazelcast.newHazelcastInstance(config);
    }

    /** One thread of each member runs jobs, and one queries. Maps hold objects, and nothing has a backup. */
    private static void configureJet(Config config) {
        config.getJetConfig().setEnabled(true).setCooperativeThreadCount(1).setBackupCount(0);
        config.setProperty("hazelcast.aggregation.accumulation.parallel.evaluation", "false");
        config.setProperty("hazelcast.partition.count", "8");
        config.getMetricsConfig().setEnabled(false);
        config.getMapConfig("cache")
                .setInMemoryFormat(InMemoryFormat.OBJECT)
                .setBackupCount(0)
                .setStatisticsEnabled(false);
        config.getMapConfig("broadcast").setBackupCount(0);
        config.getListConfig("results").setBackupCount(0);
        JetSerializers.addTo(config.getSerializationConfig());
    }
}
