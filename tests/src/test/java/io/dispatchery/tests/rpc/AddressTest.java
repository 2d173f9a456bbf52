package io.dispatchery.tests.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.core.rpc.ListenAddress;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.settings.ExecutorSettings;
import io.dispatchery.tests.support.Processes;
import io.dispatchery.tests.support.Proxy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where nodes listen, and what they tell their peers. */
class AddressTest {
    private final Network network = new Network(Network.Wire.TCP);

    @AfterEach
    void close() throws Exception {
        network.close();
    }

    /** It is below those that the system hands out for port 0, so nothing else takes it meanwhile. */
    static int twoFreePorts() {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        IOException failure = null;
        for (int port = 21_000; port < 21_100; port += 2) {
            try (ServerSocket first = new ServerSocket(port, 1, loopback);
                    ServerSocket second = new ServerSocket(first.getLocalPort() + 1, 1, loopback)) {
                return second.getLocalPort() - 1;
            } catch (IOException e) {
                failure = e;
            }
        }
        throw new AssertionError(failure);
    }

    @Test
    void executorsReachTheDriverThroughAPublishedPortAndAreKnownByWhatTheyAdvertise() throws Exception {
        int port = twoFreePorts();
        Proxy published = network.own(new Proxy(URI.create("netty://127.0.0.1:" + port)));
        ByteArrayOutputStream passed = published.record();
        Dispatchery cluster = network.own(Dispatchery.builder()
                .backend("process")
                .executors(2)
                .set("executor.java.options", Processes.QUICK_START)
                .set("tls.loopback", "true")
                .set("port", Integer.toString(port))
                .set("advertised.port", Integer.toString(published.address().getPort()))
                .set("executor.advertised.host", "localhost")
                .start());
        cluster.awaitExecutors(2, Network.LONG);

        assertThat(cluster.range(1_000, 4)
                        .mapToPair(n -> new Pair<>(n % 2, 1L))
                        .reduceByKey(Long::sum, 2)
                        .collect())
                .containsExactlyInAnyOrder(new Pair<>(0L, 500L), new Pair<>(1L, 500L));
        assertThat(passed.size()).isPositive();
        assertThat(cluster.driver().rpc().address()).contains(published.address());
        assertThat(cluster.driver().cluster().executors())
                .allMatch(executor -> executor.address().startsWith("netty://localhost:"))
                .map(ExecutorInfo::host)
                .containsExactly("localhost", "localhost");
    }

    @Test
    void eachTakesTheFirstFreePortOfTheRangeUntilNoneIsLeft() throws Exception {
        int port = twoFreePorts();
        ListenAddress where = ExecutorSettings.address(
                Settings.of(Map.of(
                        "executor.ports", port + "-" + (port + 1),
                        "executor.advertised.host", "2001:db8::7",
                        "executor.advertised.port", "30000")),
                "127.0.0.1");

        assertThat(network.node().listen(where)).hasToString("netty://[2001:db8::7]:30000");
        assertThat(network.node().listen(where)).hasToString("netty://[2001:db8::7]:30001");
        RpcNode third = network.node();
        assertThatThrownBy(() -> third.listen(where))
                .hasMessageContainingAll("ports " + port + " to " + (port + 1), "executor.ports");
    }

    @ParameterizedTest
    @CsvSource({
        "0.0.0.0, 192.0.2.1, 192.0.2.1",
        "::, 2001:db8::1, 2001:db8::1",
        "0.0.0.0, 127.0.0.1, ''",
        "192.0.2.2, 192.0.2.1, ''"
    })
    void nodeThatListensEverywhereAdvertisesTheAddressThatItWouldHaveTaken(
            String host, String usual, String advertised) {
        Settings settings = Settings.of(Map.of("host", host, "executor.host", host));

        assertThat(ListenAddress.of(settings, usual, 0).advertisedHost()).isEqualTo(advertised);
        assertThat(ExecutorSettings.address(settings, usual).advertisedHost()).isEqualTo(advertised);
    }

    @ParameterizedTest
    @CsvSource({
        "advertised.host, localhost:7000, with no scheme or port",
        "advertised.host, netty://localhost, with no scheme or port",
        "advertised.host, 0.0.0.0, that others can connect to",
        "executor.advertised.host, ::, that others can connect to",
        "advertised.host, localhost, choose a transport that has them",
        "advertised.port, 7000, set port too",
        "executor.advertised.port, 7000, set executor.ports too",
        "executor.ports, 7100-7000, a range such as",
        "executor.ports, 0-7000, a range such as",
        "executor.ports, 65000-66000, a range such as"
    })
    void settingThatCannotWorkStopsTheStart(String key, String value, String advice) {
        assertThatThrownBy(() -> Dispatchery.builder().set(key, value).start().close())
                .hasMessageContaining(advice);
    }
}
