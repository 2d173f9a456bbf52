package io.dispatchery.tests.standalone;

import static io.dispatchery.tests.standalone.Site.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.backend.standalone.protocol.ApplicationDescription;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.core.host.Scratch;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharingTest extends OnASite {
    @Test
    void freedCoreGoesToTheApplicationThatHoldsLeast() throws Exception {
        site.startMaster();
        site.startWorker(1);
        site.startWorker(1);
        IdleApplication greedy = new IdleApplication(site, "greedy").ask("1", "2", "3");
        eventually(() -> assertThat(greedy.running).containsOnly("1", "2"));
        IdleApplication late = new IdleApplication(site, "late").ask("1");
        eventually(() -> assertThat(late.queued).containsEntry("1", "no Worker has cores=1 and memory=1024m free"));

        greedy.backend.stop("1");

        eventually(() -> assertThat(site.booked()).containsExactlyInAnyOrder("greedy/2", "late/1"));
        late.backend.close();
        eventually(() -> assertThat(site.booked()).containsExactlyInAnyOrder("greedy/2", "greedy/3"));
    }

    @Test
    void memoryAndMaximumCoresAreLimitsToo() throws Exception {
        site.startMaster();
        site.startWorker(8, "standalone.worker.memory=300m");
        IdleApplication capped =
                new IdleApplication(site, "capped", "executor.memory=100m", "standalone.cores.max=1").ask("1", "2");
        IdleApplication large = new IdleApplication(site, "large", "executor.memory=150m").ask("1", "2");

        eventually(() -> assertThat(capped.queued.get("2")).contains("standalone.cores.max"));
        eventually(() -> assertThat(large.queued.get("2")).contains("memory=150m free"));
        assertThat(site.booked()).containsExactlyInAnyOrder("capped/1", "large/1");
    }

    @Test
    void executorThatNoWorkerCouldHoldFailsTheApplicationWithThatReason() throws Exception {
        site.startMaster("standalone.timeout=1s");
        site.startWorker(1);
        Dispatchery application = site.startApplication("executor.cores=2", "executor.start.failures=1");

        assertThatThrownBy(() -> application.range(1, 1).count())
                .hasMessageContaining("no Worker is large enough for cores=2");
    }

    @Test
    void workerWhoseLaunchesFailIsPassedOverEvenWhileTheOtherIsFull() throws Exception {
        site.startMaster();
        site.startWorker(1);
        IdleApplication holder = new IdleApplication(site, "holder").ask("1");
        eventually(() -> assertThat(holder.running).contains("1"));
        Path scratch = site.directory.resolve("broken");
        site.startWorker(8, "scratch.dir=" + scratch);
        Scratch.delete(scratch);
        Files.createFile(scratch);
        eventually(() -> assertThat(site.status().workers()).hasSize(2));

        Job<Integer> job = site.startApplication().submit(() -> 1);
        eventually(() -> assertThat(job.explain()).containsAnyOf("but for one that failed", "has ended"));
        holder.backend.close();

        assertThat(job.get()).isEqualTo(1);
    }

    @Test
    void jobSaysThatItWaitsForAWorker() throws Exception {
        site.startMaster();
        Job<Integer> job = site.startApplication().submit(() -> 1);

        eventually(() -> assertThat(job.explain()).contains("no Worker has registered"));
    }

    @Test
    void operatorSeesTheApplicationAndKillsItsExecutorAtNoCost() throws Exception {
        site.startMaster();
        site.startWorker(1);
        IdleApplication application = new IdleApplication(site, "app", "application.name=a\tb\u001b[2J").ask("1");
        eventually(() -> assertThat(application.running).contains("1"));

        assertThat(standalone("status"))
                .contains(
                        "\tconnected\tcores=1/1\t", "application\tapp\tconnected\tname=a b [2J\t", "executor\tapp\t1");
        assertThat(standalone("kill", "app", "7")).contains("knows no executor 7 of app");
        assertThat(standalone("kill", "app", "1")).isEmpty();

        eventually(
                () -> assertThat(application.exits).containsEntry("1", ExitCause.preempted("an operator killed it")));
        eventually(() -> assertThat(site.booked()).isEmpty());
    }

    @Test
    void descriptionNamesTheConsoleWithoutItsToken() throws Exception {
        site.startMaster();
        Path events = site.directory.resolve("events");
        site.startApplication("executors=0", "console=true", "event-log.dir=" + events, "event-log.codec=gzip");

        ApplicationDescription description = site.status().applications().get(0).description();

        assertThat(description.consoleAddress()).matches("http://[^/]+:\\d+/");
        assertThat(description.eventLogDirectory()).isEqualTo(events.toString());
        assertThat(description.eventLogCodec()).isEqualTo("gzip");
    }

    private String standalone(String... arguments) {
        List<String> line = new ArrayList<>(List.of("standalone"));
        line.addAll(List.of(arguments));
        site.settings().forEach((key, value) -> line.addAll(List.of("--set", key + "=" + value)));
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        io.dispatchery.cli.Main.run(output, output, line.toArray(String[]::new));
        return output.toString(UTF_8);
    }
}
