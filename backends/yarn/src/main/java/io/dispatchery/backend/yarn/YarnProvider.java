package io.dispatchery.backend.yarn;

import com.google.auto.service.AutoService;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.backend.launch.NodeSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Provides the backend {@code yarn}. The Hadoop client is loaded only once it is chosen. */
@AutoService(SchedulerBackend.Provider.class)
public final class YarnProvider implements SchedulerBackend.Provider {
    static final Setting<String> CONF_DIRECTORY = Setting.text(
            "yarn.conf.dir",
            "",
            "The directory with `yarn-site.xml` and `core-site.xml`. By default `HADOOP_CONF_DIR`.");
    static final Setting<String> QUEUE =
            Setting.text("yarn.queue", "default", "The queue that the application is submitted to.");
    static final Setting<String> STAGING_DIRECTORY = Setting.text(
            "yarn.staging.dir",
            "",
            "Where the nodes get Dispatchery's jars from. By default `.dispatchery` in the user's home on Hadoop's"
                    + " default file system.");
    static final Setting<Duration> SUBMIT_TIMEOUT = Setting.duration(
            "yarn.submit.timeout", "2m", "How long the upload of the jars and YARN's acceptance may take together.");
    static final Setting<String> PRINCIPAL = Setting.text(
            "yarn.principal",
            "",
            "The Kerberos principal to log in as, from `yarn.keytab`. By default the caller's login is used.");
    static final Setting<String> KEYTAB = Setting.text(
            "yarn.keytab", "", "A file on the driver's machine with the key of `yarn.principal`. It is sent nowhere.");

    public YarnProvider() {}

    @Override
    public String name() {
        return "yarn";
    }

    @Override
    public List<Setting<?>> settings() {
        return NodeSettings.and(CONF_DIRECTORY, QUEUE, STAGING_DIRECTORY, SUBMIT_TIMEOUT, PRINCIPAL, KEYTAB);
    }

    @Override
    public SchedulerBackend create(SchedulerBackend.Context context) throws IOException, InterruptedException {
        return YarnBackend.open(context);
    }
}
