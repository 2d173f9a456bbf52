package io.dispatchery.tests.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.Event;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Heard;
import io.dispatchery.tests.support.Processes;
import io.dispatchery.tests.support.Proxy;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SlowLinkTest {
    /** On loopback, ten tasks of a millisecond fill a slot's queue. */
    @Test
    void executorMeasuresItsRoundTripAndIsSentEnoughToOutlastIt() throws Exception {
        int port = AddressTest.twoFreePorts();
        Heard events = new Heard();
        try (Proxy link = new Proxy(URI.create("netty://127.0.0.1:" + port))) {
            link.delay(Duration.ofMillis(20));
            try (Dispatchery cluster = Dispatchery.builder()
                    .backend("process")
                    .cores(1)
                    .set("executor.java.options", Processes.QUICK_START)
                    .set("tls.loopback", "true")
                    .set("port", Integer.toString(port))
                    .set("advertised.port", Integer.toString(link.address().getPort()))
                    .plugin(events.provider())
                    .start()) {
                cluster.range(300, 300).foreach(n -> Thread.sleep(1));
            }
        }

        int held = 0;
        int most = 0;
        for (Event event : events.all(Event.class)) {
            held += event instanceof Event.AttemptLaunched ? 1 : event instanceof Event.AttemptEnded ? -1 : 0;
            most = Math.max(most, held);
        }
        assertThat(most).isGreaterThan(10);
    }
}
