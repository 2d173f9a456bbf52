package io.dispatchery.tests.standalone;

import static io.dispatchery.tests.standalone.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerStatus;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.standalone.master.Master;
import io.dispatchery.tests.support.Proxy;
import io.dispatchery.tests.support.Proxy.Direction;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("large")
class ReconnectionTest extends OnASite {
    private Proxy startWorkerBehindProxy() throws Exception {
        Proxy proxy = new Proxy(site.url);
        site.teardown.then(proxy);
        site.startWorker(1, "standalone.masters=" + proxy.address(), "tls.loopback=true");
        return proxy;
    }

    private void awaitStarted(String name) throws InterruptedException {
        eventually(() -> assertThat(site.operator()
                        .log(URI.create(site.status().workers().get(0).offer().url() + "/" + name)))
                .startsWith("idle"));
    }

    @Test
    void workerThatIsBrieflyCutOffKeepsItsExecutorAndItsPlace() throws Exception {
        site.startMaster();
        Proxy link = startWorkerBehindProxy();
        IdleApplication application = new IdleApplication(site, "app").ask("1", "2");
        awaitStarted("app@1");

        link.swallow(Direction.TO_TARGET);
        link.cut();
        eventually(() -> assertThat(site.status().workers()).singleElement().matches(worker -> !worker.connected()));
        assertThat(site.booked()).containsExactly("app/1");
        link.heal();
        link.cut();

        eventually(() -> assertThat(site.status().workers()).singleElement().matches(WorkerStatus::connected));
        assertThat(site.booked()).containsExactly("app/1");
        assertThat(application.exits).isEmpty();
    }

    @Test
    void workerThatWasGivenUpReturnsOnceAndLosesItsExecutor() throws Exception {
        site.startMaster("standalone.timeout=2s");
        Proxy link = startWorkerBehindProxy();
        IdleApplication application = new IdleApplication(site, "app").ask("1", "2");
        awaitStarted("app@1");

        link.swallow(Direction.TO_TARGET);
        link.swallow(Direction.FROM_TARGET);
        eventually(() -> assertThat(application.exits.get("1")).matches(ExitCause::blameless));
        assertThat(site.status().workers()).isEmpty();
        link.heal();
        link.cut();

        eventually(() -> assertThat(site.booked()).containsExactly("app/2"));
        awaitStarted("app@2");
        assertThat(site.status().workers()).hasSize(1);
        assertThat(application.exits).containsOnlyKeys("1");
    }

    @Test
    void applicationThatWasGivenUpLearnsThatItsExecutorWasTakenAway() throws Exception {
        site.startMaster("standalone.timeout=1s");
        site.startWorker(1);
        Proxy link = site.teardown.add(new Proxy(site.url));
        IdleApplication application =
                new IdleApplication(site, "app", "standalone.masters=" + link.address(), "tls.loopback=true").ask("1");
        eventually(() -> assertThat(application.running).contains("1"));

        link.swallow(Direction.TO_TARGET);
        eventually(() -> assertThat(site.booked()).isEmpty());
        link.heal();
        link.cut();

        eventually(() -> assertThat(application.exits.get("1")).matches(ExitCause::blameless));
    }

    @Test
    void restartedMasterAdoptsWhatIsWantedAndStopsTheRest() throws Exception {
        site.startMaster();
        site.startWorker(3);
        IdleApplication living = new IdleApplication(site, "living").ask("1", "2");
        IdleApplication dead = new IdleApplication(site, "dead").ask("1");
        for (String name : List.of("living@1", "living@2", "dead@1")) {
            awaitStarted(name);
        }

        site.master.close();
        dead.vanish();
        living.backend.stop("2");
        living.ask("3", "4", "5");
        site.startMaster("standalone.timeout=2s");

        eventually(() -> assertThat(site.booked()).containsExactlyInAnyOrder("living/1", "living/3", "living/4"));
        assertThat(site.status().workers()).hasSize(1);
        assertThat(living.exits).isEmpty();
    }

    @Test
    void jobsRunOnWhileTheMasterIsAway() throws Exception {
        site.startMaster();
        site.startWorker(1);
        Dispatchery application = site.startApplication();
        long executor = application.submit(() -> ProcessHandle.current().pid()).get();

        site.master.close();
        assertThat(application.range(100, 4).count()).isEqualTo(100);
        site.startMaster();

        eventually(() -> assertThat(site.status().applications()).hasSize(1));
        eventually(() ->
                assertThat(site.booked()).containsExactly(application.driver().applicationId() + "/1"));
        assertThat(application.submit(() -> ProcessHandle.current().pid()).get())
                .isEqualTo(executor);
    }

    @Test
    void clusterUsesTheNextMasterAndReturnsToTheFirst() throws Exception {
        site.startMaster();
        site.master.close();
        Master second = site.teardown.add(new Master(Settings.of(site.settings("port=0")), Site.LOADER));
        String both = "standalone.masters=" + site.url + "," + second.url();
        site.startWorker(1, both);
        IdleApplication application = new IdleApplication(site, "app", both).ask("1");
        eventually(() -> assertThat(application.running).contains("1"));

        site.startMaster();

        eventually(() -> assertThat(site.status().applications()).hasSize(1));
        eventually(() -> assertThat(site.booked()).containsExactly("app/1"));
        assertThat(application.exits).isEmpty();
    }

    @Test
    void missingMasterIsAClearError() {
        site.startMaster();
        site.master.close();

        assertThatThrownBy(() -> site.startApplication("standalone.register.timeout=1ms"))
                .hasMessageContainingAll("no Master answers", site.url.toString(), "standalone.masters");
    }
}
