package io.dispatchery.backend.yarn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.settings.Settings;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.ipc.StandbyException;
import org.apache.hadoop.yarn.exceptions.NMNotYetReadyException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class YarnTest {
    @TempDir
    Path directory;

    @Test
    void onlyWhatYarnTookAwayIsBlameless() {
        assertThat(List.of(-100, -101, -102, -106, 143))
                .allMatch(status -> Exits.cause("c", status, "").blameless());
        assertThat(List.of(0, 1, 137, -103, -104, -1000))
                .noneMatch(status -> Exits.cause("c", status, "").blameless());
    }

    @Test
    void crashGivesTheEndOfTheLogOnce() {
        String tail = """
                [2025-01-02 03:04:05.678]Container exited with a non-zero exit code 1. Error file: prelaunch.err.
                Last 4096 bytes of prelaunch.err :
                Last 4096 bytes of stderr :
                boom

                """;
        assertThat(Exits.cause("c", 1, "Exception from container-launch.\n" + tail + tail))
                .isEqualTo(ExitCause.failed("c exited with status 1; its log ends: boom"));
    }

    @Test
    void memoryKillLeavesOutTheCommandLines() {
        assertThat(Exits.cause("c", -104, "Too big. Dump of the process-tree for c :\n java -Dpassword=x")
                        .reason())
                .contains("Too big.", "executor.memory")
                .doesNotContain("password");
    }

    @Test
    void limitsAndAbsentDaemonsMayPass() {
        assertThat(List.of(
                        rejection("Queue root.a already has 5 applications, cannot accept submission of application"),
                        rejection("Maximum system application limit reached,cannot accept submission"),
                        rejection("Queue root.a is STOPPED. Cannot accept submission of application"),
                        new StandbyException("not active"),
                        new NMNotYetReadyException("Rejecting new containers"),
                        new ConnectException("Connection refused")))
                .allMatch(failure -> Failures.cause("no", failure).blameless());
    }

    @Test
    void wrongQueuesAndRightsLast() {
        assertThat(List.of(
                        rejection("submitted by user me to unknown queue: a"),
                        rejection("root.a is not a leaf queue"),
                        rejection("User me does not have permission to submit application_1_1 to queue a"),
                        new IOException("Permission denied: user=me, access=WRITE"),
                        new DispatcheryException("a shell cannot set the variable")))
                .noneMatch(failure -> Failures.cause("no", failure).blameless());
    }

    private static Exception rejection(String words) {
        return new UndeclaredThrowableException(
                new YarnException("Failed to submit application_1_1 to YARN : " + words));
    }

    @Test
    void eachResourceManagerOfAPairIsFound() throws IOException {
        Files.writeString(directory.resolve("yarn-site.xml"), """
                <configuration>
                  <property name="yarn.resourcemanager.ha.enabled" value="true"/>
                  <property name="yarn.resourcemanager.ha.rm-ids" value="a,b"/>
                  <property name="yarn.resourcemanager.hostname.a" value="127.0.0.2"/>
                  <property name="yarn.resourcemanager.address.b" value="127.0.0.3:9"/>
                </configuration>
                """);
        Settings settings = Settings.of(Map.of("yarn.conf.dir", directory.toString()));
        assertThat(HadoopConfiguration.resourceManagers(HadoopConfiguration.read(settings)))
                .containsExactly(new InetSocketAddress("127.0.0.2", 8032), new InetSocketAddress("127.0.0.3", 9));
    }

    @Test
    void keytabNeedsAPrincipalAFileAndKerberos() throws IOException {
        String keytab = directory.resolve("keytab").toString();
        Settings both = Settings.of(Map.of("yarn.keytab", keytab, "yarn.principal", "me"));
        assertThatThrownBy(() -> Login.of(Settings.of(Map.of("yarn.keytab", keytab))))
                .hasMessageContaining("give both");
        assertThatThrownBy(() -> Login.of(both)).hasMessageContaining("cannot read the keytab " + keytab);
        Files.createFile(Path.of(keytab));
        assertThatThrownBy(() -> Login.of(both)).hasMessageContaining("is not kerberos");
    }

    @Test
    void directoryWithNoConfigurationIsRefused() {
        assertThatThrownBy(() -> HadoopConfiguration.read(Settings.of(Map.of("yarn.conf.dir", directory.toString()))))
                .hasMessageContaining("no yarn-site.xml in " + directory);
    }
}
