package io.dispatchery.tests.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressesTest extends OnASite {
    @ParameterizedTest
    @CsvSource({
        "::1, netty://[::1]:7077",
        "2001:db8::a, netty://[2001:db8::a]:7077",
        "[::1], netty://[::1]:7077",
        "[::1]:9, netty://[::1]:9",
        "netty://[::1]:9, netty://[::1]:9",
        "netty://localhost:9, netty://localhost:9",
        "localhost:9, netty://localhost:9"
    })
    void masterIsNamedInAnyUsualForm(String text, URI url) {
        assertThat(StandaloneSettings.masters(Settings.of(Map.of("standalone.masters", text))))
                .containsExactly(url);
    }

    @Test
    @SuppressWarnings("AddressSelection") // A literal names one address.
    void shuffleRunsOverIpv6WithTlsAndTheWorkersWordOnItsExecutorsAddresses() throws Exception {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null, "there is no ::1");
        site.startMaster("host=::1", "tls.loopback=true");
        String masters = "standalone.masters=" + site.url.getAuthority();
        URI worker = site.startWorker(2, masters, "advertised.host=::1", "executor.advertised.host={{HOSTNAME}}")
                .url();
        Dispatchery cluster = site.startApplication(
                masters, "tls.loopback=true", "executors=2", "executor.cores=1", "executor.advertised.host=localhost");
        cluster.awaitExecutors(2, Site.PATIENCE);

        assertThat(worker).hasHost("[::1]");
        assertThat(cluster.driver().cluster().executors())
                .allMatch(executor -> executor.host().equals("::1"))
                .allMatch(executor -> executor.address().startsWith("netty://[::1]:"));
        assertThat(cluster.range(1_000, 4)
                        .mapToPair(n -> new Pair<>(n % 2, 1L))
                        .reduceByKey(Long::sum, 2)
                        .collect())
                .containsExactlyInAnyOrder(new Pair<>(0L, 500L), new Pair<>(1L, 500L));
    }
}
