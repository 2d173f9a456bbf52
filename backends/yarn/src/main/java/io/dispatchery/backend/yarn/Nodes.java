package io.dispatchery.backend.yarn;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.launch.LaunchScript;
import io.dispatchery.backend.launch.NodeSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Starts and ends containers on their NodeManagers. Thread-safe.
 *
 * <p>YARN expands a container's command and environment in a shell, and copies both into its logs. So the user's text
 * and the secret are in neither, but in a script that comes from the private staging directory.
 */
final class Nodes implements AutoCloseable {
    private static final String JARS = "dispatchery";
    private static final String SCRIPT = "executor.sh";
    private static final String LOG = ApplicationConstants.LOG_DIR_EXPANSION_VAR + "/stderr";
    private static final long POLL_MILLIS = 50;

    /** The container's own {@code tmp} is on a data disk, and YARN deletes it. */
    private static final String COMMAND = "exec env " + ExecutorLaunch.LOG_FILE_VARIABLE + "=" + LOG + " sh " + SCRIPT
            + " --home tmp >>" + LOG + " 2>&1";

    /**
     * YARN's SIGTERM is no notice, since SIGKILL follows within a moment. An executor that took it for one would be
     * excused, and a task that is killed for its memory would run again for ever.
     */
    private static final String END_ON_SIGTERM = "-Xrs";

    private final NMClient client = NMClient.createNMClient();
    private final Settings settings;
    private final Staging staging;
    private final Map<String, LocalResource> jars;
    private final String classPath;
    private final String logUrl;

    Nodes(YarnConfiguration configuration, SchedulerBackend.Context context, Application application, Staging staging)
            throws IOException {
        this.settings = context.settings();
        this.staging = staging;
        String chosen = settings.get(NodeSettings.CLASS_PATH);
        if (chosen.isEmpty()) {
            ClassPathArchive archive = ClassPathArchive.of(context.executorClassPath());
            jars = Map.of(JARS, staging.add(JARS + ".zip", LocalResourceType.ARCHIVE, archive::writeTo));
            classPath = archive.classPathIn(JARS);
        } else {
            jars = Map.of();
            classPath = chosen;
        }
        logUrl = (YarnConfiguration.useHttps(configuration) ? "https" : "http") + "://%s/node/containerlogs/%s/"
                + application.userName().replace("%", "%%");
        client.setNMTokenCache(application.nodeTokens);
        client.cleanupRunningContainersOnStop(false);
        client.init(configuration);
        client.start();
    }

    void start(Container container, ExecutorLaunch launch) throws IOException, YarnException {
        String script = LaunchScript.exports(launch.credentials())
                + LaunchScript.exports(Map.of(
                        ExecutorLaunch.LOG_VARIABLE,
                        logUrl.formatted(container.getNodeHttpAddress(), container.getId())))
                + LaunchScript.exec(
                        launch.fill(container.getNodeId().getHost(), "").withJavaOption(END_ON_SIGTERM),
                        settings,
                        classPath);
        Map<String, LocalResource> resources = new HashMap<>(jars);
        resources.put(SCRIPT, staging.addText(container.getId() + ".sh", script));
        client.startContainer(
                container,
                ContainerLaunchContext.newInstance(
                        resources, Map.of(), List.of(COMMAND), null, staging.tokens(), null));
    }

    /** Waits for the container's end, asking for it first. */
    void stop(Container container) throws IOException, YarnException, InterruptedException {
        client.stopContainer(container.getId(), container.getNodeId());
        while (client.getContainerStatus(container.getId(), container.getNodeId())
                        .getState()
                != ContainerState.COMPLETE) {
            Thread.sleep(POLL_MILLIS);
        }
    }

    @Override
    public void close() {
        client.stop();
    }
}
