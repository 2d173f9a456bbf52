package io.dispatchery.tests.standalone;

import static io.dispatchery.tests.standalone.Site.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.standalone.worker.Worker;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Executors whose tasks have left a thread and a shutdown hook that never end. */
@Tag("large")
class LeftoversTest extends OnASite {
    private Path scratch;

    @BeforeEach
    void startMaster() {
        scratch = site.directory.resolve("scratch");
        site.startMaster();
    }

    private static long cling() {
        Runnable forEver = () -> new Semaphore(0).acquireUninterruptibly();
        Thread thread = new Thread(forEver);
        thread.setDaemon(false);
        thread.start();
        Runtime.getRuntime().addShutdownHook(new Thread(forEver));
        return ProcessHandle.current().pid();
    }

    private List<Path> executorDirectories() throws IOException {
        try (Stream<Path> files = Files.walk(scratch, 2)) {
            return files.filter(file -> file.getFileName().toString().startsWith("executor-"))
                    .toList();
        }
    }

    private Site.Daemon startWorkerProcess() throws IOException {
        return site.command(
                "worker", "--master", site.url.toString(), "--cores", "2", "--set", "scratch.dir=" + scratch);
    }

    @Test
    void closeOfTheApplicationEndsThem() throws Exception {
        site.startWorker(1, "scratch.dir=" + scratch);
        Dispatchery application = site.startApplication("executor.stop.timeout=200ms");
        long executor = application.submit(LeftoversTest::cling).get();
        assertThat(executorDirectories()).hasSize(1);

        application.close();

        assertThat(Site.isRunning(executor)).isFalse();
        assertThat(executorDirectories()).isEmpty();
        assertThat(site.status().applications()).isEmpty();
    }

    @Test
    void closeOfTheApplicationLetsAHookRunThatEnds() throws Exception {
        site.startWorker(1);
        File hooked = site.directory.resolve("hooked").toFile();
        File temporary = Files.createFile(site.directory.resolve("temporary")).toFile();
        try (Dispatchery application = site.startApplication("executor.stop.timeout=30s")) {
            application
                    .submit(() -> {
                        temporary.deleteOnExit();
                        Runtime.getRuntime().addShutdownHook(new Thread(hooked::mkdir));
                        return 0;
                    })
                    .get();
        }
        assertThat(hooked).exists();
        assertThat(temporary).doesNotExist();
    }

    @Test
    void workerStartsExecutorsAfterACleanerHasDeletedItsDirectory() throws Exception {
        site.startWorker(1, "scratch.dir=" + scratch);
        Scratch.delete(scratch);

        assertThat(site.startApplication().submit(() -> 42).get()).isEqualTo(42);
        assertThat(executorDirectories()).hasSize(1);
    }

    static final class Clinger {
        public static void main(String[] arguments) throws Exception {
            Dispatchery cluster = Dispatchery.builder()
                    .backend("standalone")
                    .set("standalone.masters", arguments[0])
                    .set("scratch.dir", arguments[1])
                    .start();
            System.out.println(cluster.submit(LeftoversTest::cling).get());
            System.in.read();
        }

        private Clinger() {}
    }

    @Test
    void deathOfTheDriverEndsThem() throws Exception {
        site.startWorker(1, "scratch.dir=" + scratch);
        Process driver = site.java(Clinger.class, site.url.toString(), site.directory.toString())
                .start();
        site.teardown.then(driver::destroyForcibly);
        long executor = Long.parseLong(driver.inputReader().readLine());

        driver.destroyForcibly();

        eventually(() -> assertThat(site.booked()).isEmpty());
        assertThat(Site.isRunning(executor)).isFalse();
        assertThat(executorDirectories()).isEmpty();
    }

    @Test
    void deathOfTheWorkerEndsThemAndTheNextWorkerCleansUp() throws Exception {
        Site.Daemon worker = startWorkerProcess();
        Dispatchery application = site.startApplication();
        long executor = application.submit(LeftoversTest::cling).get();
        assertThat(application.submit(() -> String.valueOf(System.getenv())).get())
                .contains("DISPATCHERY_SECRET=")
                .doesNotContain(Site.SECRET);
        String location = application.driver().cluster().executors().get(0).log();
        assertThat(location).startsWith(worker.url().toString());
        application
                .submit(() -> System.out.printf("<b>from a task</b>%n").checkError())
                .get();
        assertThat(site.operator().log(URI.create(location))).contains("<b>from a task</b>");
        IdleApplication other = new IdleApplication(site, "other").ask("1");
        eventually(() -> assertThat(site.operator().log(URI.create(worker.url() + "/other@1")))
                .startsWith("idle"));
        long frozen = worker.process()
                .children()
                .filter(child -> child.pid() != executor)
                .findFirst()
                .orElseThrow()
                .pid();
        ProcessHandle.of(frozen).ifPresent(process -> site.teardown.then(process::destroyForcibly));
        assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + frozen)
                        .start()
                        .waitFor())
                .isZero();

        worker.process().destroyForcibly().waitFor();

        eventually(() -> assertThat(Site.isRunning(executor)).isFalse());
        assertThat(Site.isRunning(frozen)).isTrue();
        application.close();
        other.backend.close();
        assertThat(executorDirectories()).hasSize(2);
        site.startWorker(1, "scratch.dir=" + scratch);
        assertThat(executorDirectories()).isEmpty();
        eventually(() -> assertThat(Site.isRunning(frozen)).isFalse());
        assertThat(site.messages()).contains("Started executor 1").doesNotContain("the-secret-of");
    }

    @Test
    void workerThatShutsDownCostsARunningTaskNothing() throws Exception {
        Worker leaving = site.startWorker(1, "scratch.dir=" + scratch, "standalone.worker.grace=200ms");
        Dispatchery application = site.startApplication("task.failures=1");
        String started = site.directory.resolve("started").toString();
        Job<String> job = application.submit(() -> {
            if (new File(started).createNewFile()) {
                new Semaphore(0).acquireUninterruptibly();
            }
            return "second attempt";
        });
        eventually(() -> assertThat(Path.of(started)).exists());
        Worker staying = site.startWorker(1);

        leaving.close();

        assertThat(job.get()).isEqualTo("second attempt");
        assertThat(scratch).isEmptyDirectory();
        assertThat(site.status().workers())
                .extracting(worker -> worker.offer().url())
                .containsExactly(staying.url().toString());
    }
}
