package io.dispatchery.backend.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.launch.LaunchScript;
import io.dispatchery.backend.launch.NodeSettings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Starts and ends containers on their NodeManagers. Thread-safe.
 *
 * <p>YARN expands a container's command and environment in a shell, and copies both into its logs. Without Kerberos,
 * anyone can read a staged file. So the user's text and the secret are in a script among the container's credentials,
 * which go straight to the NodeManager.
 */
final class Nodes implements AutoCloseable {
    private static final String JARS = "dispatchery";
    private static final String SCRIPT = "executor.sh";
    private static final String LOG = ApplicationConstants.LOG_DIR_EXPANSION_VAR + "/stderr";
    private static final long POLL_MILLIS = 50;

    /** Starts each line of the script, so that {@code sed} can pick them out of the file of credentials. */
    private static final String MARK = "dispatchery-script:";

    /** The container's own {@code tmp} is on a data disk, and YARN deletes it. */
    private static final String COMMAND = "(umask 077; LC_ALL=C sed -n 's/^" + MARK + "//p' '$"
            + ApplicationConstants.CONTAINER_TOKEN_FILE_ENV_NAME + "' >" + SCRIPT + ") 2>>" + LOG + " && exec env "
            + ExecutorLaunch.LOG_FILE_VARIABLE + "=" + LOG + " sh " + SCRIPT + " --home tmp >>" + LOG + " 2>&1";

    /**
     * YARN's SIGTERM is no notice, since SIGKILL follows within a moment. An executor that took it for one would be
     * excused, and a task that is killed for its memory would run again for ever.
     */
    private static final String END_ON_SIGTERM = "-Xrs";

    private final NMClient client = NMClient.createNMClient();
    private final Settings settings;
    private final Tokens tokens;
    private final boolean namesHavePorts;
    private final Map<String, LocalResource> jars;
    private final String classPath;
    private final String logUrl;

    Nodes(
            YarnConfiguration configuration,
            SchedulerBackend.Context context,
            Application application,
            Staging staging,
            Tokens tokens)
            throws IOException {
        this.settings = context.settings();
        this.tokens = tokens;
        this.namesHavePorts = configuration.getBoolean(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, false);
        String chosen = settings.get(NodeSettings.CLASS_PATH);
        if (chosen.isEmpty()) {
            ClassPathArchive archive = ClassPathArchive.of(context.executorClassPath());
            jars = Map.of(JARS, staging.add(JARS + ".zip", archive));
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

    /** The name of the container's node, as a blacklist must have it. */
    String nameOf(Container container) {
        return namesHavePorts
                ? container.getNodeId().toString()
                : container.getNodeId().getHost();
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
        Credentials credentials = tokens.forContainer(System.currentTimeMillis());
        String marked = ("\n" + script).replace("\n", "\n" + MARK) + "\n";
        credentials.addSecretKey(new Text(SCRIPT), marked.getBytes(UTF_8));
        client.startContainer(
                container,
                ContainerLaunchContext.newInstance(
                        jars, Map.of(), List.of(COMMAND), null, Tokens.encode(credentials), null));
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
