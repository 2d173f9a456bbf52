import java.io.*;
import java.nio.file.*;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** Mini DIR plain|secure runs a YARN on loopback, and writes the clients' configuration to DIR/conf once it is ready. */
public class Mini {
  static final YarnConfiguration c = new YarnConfiguration();

  public static void main(String[] a) throws Exception {
    for (var s : new String[] {"resourcemanager", "nodemanager", "timeline-service"}) {
      c.set("yarn." + s + ".hostname", "127.0.0.1");
      c.set("yarn." + s + ".bind-host", "127.0.0.1");
    }
    c.set("yarn.scheduler.minimum-allocation-mb", "128");
    c.set("yarn.minicluster.control-resource-monitoring", "true");
    c.set("yarn.nodemanager.container-monitor.interval-ms", "500");
    // Otherwise the NodeManager leaves memory limits to cgroups, which it does not have here.
    c.set("yarn.nodemanager.resource.memory.enforced", "false");
    c.set("yarn.nodemanager.vmem-check-enabled", "false");
    c.set("yarn.nodemanager.disk-health-checker.enable", "false");
    c.set("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "100");
    var y = a[1].equals("secure") ? secure(Path.of(a[0])) : plain(Path.of(a[0]));
    y.init(c);
    y.start();
    if (!y.waitForNodeManagersToConnect(60000)) System.exit(1);
    Path conf = Files.createDirectories(Path.of(a[0], "conf"));
    try (var o = Files.newOutputStream(conf.resolve("tmp"))) { y.getConfig().writeXml(o); }
    Files.move(conf.resolve("tmp"), conf.resolve("yarn-site.xml"));
    Thread.currentThread().join();
  }

  /** Two nodes, and two ResourceManagers that an operator switches between. */
  static MiniYARNCluster plain(Path dir) {
    c.set("yarn.minicluster.fixed.ports", "true");
    c.set("yarn.minicluster.use-rpc", "true");
    c.set("yarn.scheduler.include-port-in-node-name", "true");
    c.set("yarn.resourcemanager.cluster-id", "mini");
    c.set("yarn.resourcemanager.ha.rm-ids", "rm0,rm1");
    c.set("yarn.resourcemanager.ha.automatic-failover.enabled", "false");
    c.set("yarn.resourcemanager.connect.retry-interval.ms", "200");
    c.set("yarn.resourcemanager.recovery.enabled", "true");
    c.set("yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", "0");
    c.set("yarn.resourcemanager.fs.state-store.uri", dir.resolve("state").toUri().toString());
    int port = 18030;
    for (var rm : new String[] {".rm0", ".rm1"}) {
      for (var key : YarnConfiguration.getServiceAddressConfKeys(c)) c.set(key + rm, "127.0.0.1:" + port++);
    }
    return new MiniYARNCluster("mini", 2, 2, 1, 1);
  }

  /** One node with HDFS and Kerberos. Clients need DIR/krb5.conf. Analyst and auditor have keytabs in DIR, and analyst may run drivers. */
  static MiniYARNCluster secure(Path dir) throws Exception {
    var options = MiniKdc.createConf();
    options.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
    options.setProperty(MiniKdc.KDC_PORT, "18088");
    var kdc = new MiniKdc(options, dir.toFile());
    kdc.start();
    Path krb5 = Files.writeString(dir.resolve("krb5.conf"), """
        [libdefaults]
          default_realm = EXAMPLE.COM
          udp_preference_limit = 1
          dns_lookup_kdc = false
          dns_lookup_realm = false
        [realms]
          EXAMPLE.COM = {
            kdc = 127.0.0.1:18088
          }
        """);
    System.setProperty("java.security.krb5.conf", krb5.toString());
    File keytab = dir.resolve("hadoop.keytab").toFile();
    kdc.createPrincipal(keytab, "hadoop/localhost", "HTTP/localhost");
    kdc.createPrincipal(dir.resolve("analyst.keytab").toFile(), "analyst");
    kdc.createPrincipal(dir.resolve("auditor.keytab").toFile(), "auditor");

    String principal = "hadoop/localhost@EXAMPLE.COM";
    c.set("hadoop.security.authentication", "kerberos");
    c.set("hadoop.security.auth_to_local", "RULE:[1:$1] RULE:[2:$1]");
    c.set("hadoop.proxyuser.analyst.users", "analyst");
    c.set("hadoop.proxyuser.analyst.hosts", "127.0.0.1");
    c.set("yarn.resourcemanager.connect.max-wait.ms", "1000");
    c.set("hadoop.kerberos.min.seconds.before.relogin", "0");
    for (var s : new String[] {"dfs.namenode", "dfs.datanode"}) {
      c.set(s + ".kerberos.principal", principal);
      c.set(s + ".keytab.file", keytab.getPath());
    }
    for (var s : new String[] {"yarn.resourcemanager", "yarn.nodemanager"}) {
      c.set(s + ".principal", principal);
      c.set(s + ".keytab", keytab.getPath());
    }
    c.set("dfs.web.authentication.kerberos.principal", "HTTP/localhost@EXAMPLE.COM");
    c.set("dfs.block.access.token.enable", "true");
    // A secure DataNode would otherwise insist on HTTPS or on privileged ports.
    c.set("ignore.secure.ports.for.testing", "true");
    UserGroupInformation.setConfiguration(c);
    UserGroupInformation.loginUserFromKeytab(principal, keytab.getPath());

    var files = new MiniDFSCluster.Builder(c, dir.resolve("hdfs").toFile()).build().getFileSystem();
    // MiniDFSCluster has chosen a class that clients lack.
    c.set("net.topology.node.switch.mapping.impl", "org.apache.hadoop.net.ScriptBasedMapping");
    var home = new org.apache.hadoop.fs.Path("/user/analyst");
    files.mkdirs(home);
    files.setOwner(home, "analyst", "analyst");
    return new MiniYARNCluster("secure", 1, 1, 1);
  }
}
