package io.dispatchery.backend.yarn;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Settings;
import java.io.File;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Reads the cluster's client configuration. */
final class HadoopConfiguration {
    private static final long RETRY_MILLIS = 1_000;

    /** This covers most fail-overs, and ends before the backend's {@code close} gives up. */
    private static final long RESOURCE_MANAGER_MILLIS = 20_000;

    private static final long NODE_MANAGER_MILLIS = 3_000;

    private HadoopConfiguration() {}

    static YarnConfiguration read(Settings settings) {
        String directory = settings.find(YarnProvider.CONF_DIRECTORY)
                .orElse(Objects.requireNonNullElse(System.getenv("HADOOP_CONF_DIR"), ""));
        if (directory.isEmpty() || !new File(directory, "yarn-site.xml").isFile()) {
            throw new DispatcheryException("there is no yarn-site.xml" + (directory.isEmpty() ? "" : " in " + directory)
                    + "; name its directory in HADOOP_CONF_DIR, or in the setting yarn.conf.dir");
        }
        YarnConfiguration configuration = new YarnConfiguration();
        configuration.setClassLoader(HadoopConfiguration.class.getClassLoader());
        for (String name : List.of("core-site.xml", "hdfs-site.xml", "yarn-site.xml")) {
            File file = new File(directory, name);
            if (file.isFile()) {
                configuration.addResource(new Path(file.getAbsoluteFile().toURI()));
            }
        }
        shortenRetries(configuration);
        // Hadoop keeps its way of logging in for the whole JVM, so that is touched only if the cluster demands it.
        if (SecurityUtil.getAuthenticationMethod(configuration) != UserGroupInformation.AuthenticationMethod.SIMPLE
                && !UserGroupInformation.isSecurityEnabled()) {
            UserGroupInformation.setConfiguration(configuration);
        }
        return configuration;
    }

    /** Hadoop's client would try in silence for up to 15 minutes. Core tries again too, and says why it waits. */
    private static void shortenRetries(YarnConfiguration configuration) {
        configuration.setInt(CommonConfigurationKeysPublic.IPC_CLIENT_CONNECT_MAX_RETRIES_KEY, 0);
        configuration.setInt(CommonConfigurationKeysPublic.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SOCKET_TIMEOUTS_KEY, 0);
        limit(configuration, YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, RETRY_MILLIS);
        limit(configuration, YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, RESOURCE_MANAGER_MILLIS);
        limit(configuration, YarnConfiguration.CLIENT_NM_CONNECT_RETRY_INTERVAL_MS, RETRY_MILLIS);
        limit(configuration, YarnConfiguration.CLIENT_NM_CONNECT_MAX_WAIT_MS, NODE_MANAGER_MILLIS);
    }

    /** A negative time stands for no limit. */
    private static void limit(YarnConfiguration configuration, String key, long most) {
        long chosen = configuration.getLong(key, most);
        configuration.setLong(key, chosen < 0 ? most : Math.min(chosen, most));
    }

    /** Where clients reach the ResourceManager, or each of them if they fail over. */
    static List<InetSocketAddress> resourceManagers(YarnConfiguration configuration) {
        if (!HAUtil.isHAEnabled(configuration)) {
            return List.of(addressIn(configuration));
        }
        List<InetSocketAddress> addresses = new ArrayList<>();
        for (String id : HAUtil.getRMHAIds(configuration)) {
            YarnConfiguration one = new YarnConfiguration(configuration);
            one.set(YarnConfiguration.RM_HA_ID, id.strip());
            addresses.add(addressIn(one));
        }
        if (addresses.isEmpty()) {
            throw new DispatcheryException("yarn-site.xml enables fail-over, but lacks " + YarnConfiguration.RM_HA_IDS);
        }
        return addresses;
    }

    private static InetSocketAddress addressIn(YarnConfiguration configuration) {
        return configuration.getSocketAddr(
                YarnConfiguration.RM_ADDRESS, YarnConfiguration.DEFAULT_RM_ADDRESS, YarnConfiguration.DEFAULT_RM_PORT);
    }
}
