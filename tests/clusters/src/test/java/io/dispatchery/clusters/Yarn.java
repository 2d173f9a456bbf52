package io.dispatchery.clusters;

import io.dispatchery.client.Dispatchery;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.RMHAServiceTarget;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

final class Yarn implements Manager {
    static YarnConfiguration configuration(String directory) {
        YarnConfiguration configuration = new YarnConfiguration();
        configuration.addResource(new org.apache.hadoop.fs.Path(directory, "yarn-site.xml"));
        return configuration;
    }

    static YarnConfiguration configuration() {
        return configuration(System.getenv("HADOOP_CONF_DIR"));
    }

    /** Makes a ResourceManager active or not, as {@code yarn rmadmin} does. */
    static void setActive(String id, boolean active) throws IOException {
        YarnConfiguration configuration = configuration();
        configuration.set(YarnConfiguration.RM_HA_ID, id);
        HAServiceProtocol admin =
                new RMHAServiceTarget(configuration).getProxy(configuration, (int) Shell.PATIENCE.toMillis());
        var request = new HAServiceProtocol.StateChangeRequestInfo(HAServiceProtocol.RequestSource.REQUEST_BY_USER);
        try {
            if (active) {
                admin.transitionToActive(request);
            } else {
                admin.transitionToStandby(request);
            }
        } finally {
            RPC.stopProxy(admin);
        }
    }

    static YarnClient connect() {
        YarnClient client = YarnClient.createYarnClient();
        client.init(configuration());
        client.start();
        return client;
    }

    static ApplicationReport latest() throws Exception {
        try (YarnClient client = connect()) {
            return client.getApplications().stream()
                    .max(Comparator.comparing(ApplicationReport::getApplicationId))
                    .orElseThrow();
        }
    }

    static void killLatest() throws Exception {
        try (YarnClient client = connect()) {
            client.killApplication(latest().getApplicationId(), "the operator wants the room");
        }
    }

    private static List<ApplicationReport> unfinished(YarnClient client) throws Exception {
        return client.getApplications(EnumSet.range(YarnApplicationState.NEW, YarnApplicationState.RUNNING));
    }

    @Override
    public String backend() {
        return "yarn";
    }

    @Override
    public void kill(Victim victim) throws Exception {
        try (YarnClient client = connect()) {
            ContainerId container = ContainerId.fromString(victim.log().replaceAll(".*/(container_\\w+)/.*", "$1"));
            client.signalToContainer(container, SignalContainerCommand.FORCEFUL_SHUTDOWN);
        }
    }

    @Override
    public List<String> executors() throws Exception {
        List<String> containers = new ArrayList<>();
        try (YarnClient client = connect()) {
            for (ApplicationReport application : unfinished(client)) {
                ApplicationAttemptId attempt = application.getCurrentApplicationAttemptId();
                client.getContainers(attempt)
                        .forEach(
                                report -> containers.add(report.getContainerId().toString()));
            }
        }
        return containers;
    }

    @Override
    public List<String> leftovers() throws Exception {
        List<String> all = new ArrayList<>();
        try (YarnClient client = connect()) {
            unfinished(client)
                    .forEach(report -> all.add(report.getApplicationId().toString()));
            String ofThisYarn = "application_" + latest().getApplicationId().getClusterTimestamp() + "_.*";
            all.addAll(Shell.filesIn(Path.of(System.getProperty("user.home"), ".dispatchery"), ofThisYarn));
        }
        return all;
    }

    /** YARN would wait ten minutes for the driver. The user's next application deletes the staged files. */
    @Override
    public void tidyAfterDeath(String applicationId) throws Exception {
        killLatest();
        String dead = latest().getApplicationId() + "-.*";
        try (Dispatchery next = Dispatchery.builder()
                .backend("yarn")
                .executors(0)
                .set("host", "127.0.0.1")
                .start()) {
            Shell.awaitSize(0, () -> Shell.filesIn(Path.of(System.getProperty("user.home"), ".dispatchery"), dead));
        }
    }
}
