package io.dispatchery.clusters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dispatchery;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.util.SubjectUtil;
import org.apache.hadoop.security.token.Token;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** YARN with HDFS and Kerberos. The nodes get Dispatchery's jars from a directory that only analyst can read. */
class YarnSecureIT {
    private static final String KRB5 = "java.security.krb5.conf";

    private final String directory = Manager.directory() + "/secure";
    private final String keytab = directory + "/analyst.keytab";
    private final Configuration hadoop = Yarn.configuration(directory + "/conf");

    @BeforeEach
    void joinTheRealm() {
        System.setProperty(KRB5, directory + "/krb5.conf");
        UserGroupInformation.setConfiguration(hadoop);
    }

    @AfterEach
    void leaveTheRealm() {
        System.clearProperty(KRB5);
        UserGroupInformation.reset();
    }

    @Test
    void commandLogsInFromAKeytabAndLeavesNothingOnHdfs() throws Exception {
        List<String> command = Submission.command(new Yarn(), "run", "pi", "--executors", "1");
        command.addAll(0, List.of("env", "HADOOP_CONF_DIR=" + directory + "/conf"));
        command.add(1, "JAVA_OPTS=-D" + KRB5 + "=" + System.getProperty(KRB5));
        command.addAll(List.of("--set", "yarn.principal=analyst", "--set", "yarn.keytab=" + keytab));
        assertThat(Shell.run(command.toArray(String[]::new))).anyMatch(line -> line.contains("3.1"));
        assertThat(staged()).isEmpty();
    }

    @Test
    void callersTokenReachesTasksAndOutlivesTheApplication() throws Exception {
        UserGroupInformation analyst = analyst();
        Token<?> token = as(analyst, () -> {
            try (FileSystem files = FileSystem.newInstance(hadoop)) {
                return files.getDelegationToken("hadoop");
            }
        });
        analyst.addToken(token);
        try (Dispatchery cluster = as(analyst, () -> start(Map.of()))) {
            byte[] file = cluster.submit(
                            () -> Files.readAllBytes(Paths.get(System.getenv("HADOOP_TOKEN_FILE_LOCATION"))))
                    .get();
            Credentials given = new Credentials();
            given.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(file)));
            assertThat(given.getAllTokens()).containsExactly(token);
        }
        // By the end of a second application, YARN would have cancelled the tokens of the first.
        try (Dispatchery cluster = as(analyst, () -> start(Map.of()))) {
            assertThat(cluster.range(3, 1).count()).isEqualTo(3);
        }
    }

    @Test
    void lapsedTicketIsRenewed() throws Exception {
        UserGroupInformation analyst = analyst();
        Subject subject = as(analyst, SubjectUtil::current);
        try (Dispatchery cluster = as(analyst, () -> start(Map.of()))) {
            assertThat(cluster.range(3, 1).count()).isEqualTo(3);
            assertThat(staged())
                    .singleElement()
                    .matches(own -> own.getPermission().toOctal() == 700);
            // The JDK drops tickets like this once they have expired.
            subject.getPrivateCredentials().removeAll(subject.getPrivateCredentials(KerberosTicket.class));
            Shell.awaitSize(
                    1,
                    () -> subject.getPrivateCredentials(KerberosTicket.class).stream()
                            .filter(ticket -> ticket.getServer().getName().startsWith("krbtgt/"))
                            .toList());
        }
        assertThat(staged()).isEmpty();
    }

    @Test
    void missingOrWrongLoginAndMissingRightsFailTheStart() {
        assertThatThrownBy(() -> as(UserGroupInformation.createRemoteUser("analyst"), () -> start(Map.of())))
                .hasMessageContaining("Client cannot authenticate");
        assertThatThrownBy(() -> start(Map.of("yarn.principal", "stranger", "yarn.keytab", keytab)))
                .hasMessageContaining("cannot log in as stranger from the keytab " + keytab);
        assertThatThrownBy(
                        () -> start(Map.of("yarn.principal", "auditor", "yarn.keytab", directory + "/auditor.keytab")))
                .hasMessageContaining("must have hadoop.proxyuser.auditor.users=auditor");
    }

    private Dispatchery start(Map<String, String> settings) {
        Dispatchery.Builder builder = Dispatchery.builder()
                .backend("yarn")
                .executors(1)
                .set("host", "127.0.0.1")
                .set("executor.memory", "256m")
                .set("yarn.conf.dir", directory + "/conf");
        settings.forEach(builder::set);
        return builder.start();
    }

    private FileStatus[] staged() throws Exception {
        return as(analyst(), () -> {
            try (FileSystem files = FileSystem.newInstance(hadoop)) {
                return files.listStatus(new Path("/user/analyst/.dispatchery"));
            }
        });
    }

    private UserGroupInformation analyst() throws IOException {
        return UserGroupInformation.loginUserFromKeytabAndReturnUGI("analyst", keytab);
    }

    private static <T> T as(UserGroupInformation user, PrivilegedExceptionAction<T> action) throws Exception {
        return user.doAs(action);
    }
}
