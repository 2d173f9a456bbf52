package example.server;

import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dispatchery.client.Dispatchery;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two tenants on four slots. Each task calls the test, so the test knows what runs, and decides when it ends. */
@Timeout(180)
class JobServerTest {
    private static final int SLOTS = 4;
    private static final int TASKS = 24;

    private record Running(String label, Socket socket) {}

    private final Deque<Running> running = new ArrayDeque<>();
    private int started;
    private ServerSocket calls;
    private JobServer server;

    @Test
    void tenantsShareOneCluster(@TempDir Path directory) throws Exception {
        Path log = directory.resolve("tenants.log");
        System.setProperty("tenant.log", log.toString());
        try (ServerSocket listening = new ServerSocket(0, SLOTS, InetAddress.getLoopbackAddress());
                Dispatchery cluster = Dispatchery.builder()
                        .backend("process")
                        .executors(2)
                        .cores(2)
                        .start();
                Tenant acme = new Tenant("acme", 3, buildJar(directory, "acme"));
                Tenant globex = new Tenant("globex", 1, buildJar(directory, "globex"));
                JobServer serving = new JobServer(cluster, List.of(acme, globex))) {
            calls = listening;
            calls.setSoTimeout(60_000);
            server = serving;
            cluster.awaitExecutors(2, Duration.ofMinutes(1));

            HttpResponse<Stream<String>> ofGlobex = post("/globex", "globex", TASKS);
            fillSlots();
            assertEquals(nCopies(SLOTS, "globex"), labels(), "a tenant that is alone gets every slot");

            HttpResponse<Stream<String>> ofAcme = post("/acme", "acme", TASKS);
            for (int ended = 1; ended <= 4 * SLOTS; ended++) {
                endOldestTask();
                if (ended >= SLOTS) {
                    assertEquals(List.of("acme", "acme", "acme", "globex"), labels(), "the shares are 3 to 1");
                }
            }

            HttpResponse<Stream<String>> urgent = post("/globex?urgent", "urgent", SLOTS);
            for (int ended = 0; ended < SLOTS; ended++) {
                endOldestTask();
            }
            assertEquals(nCopies(SLOTS, "urgent"), labels(), "an urgent job overtakes both");

            while (!running.isEmpty()) {
                endOldestTask();
            }
            assertEquals(nCopies(TASKS, "built by acme"), ofAcme.body().toList());
            assertEquals(nCopies(TASKS, "built by globex"), ofGlobex.body().toList());
            assertEquals(nCopies(SLOTS, "built by globex"), urgent.body().toList());

            List<String> expected = new ArrayList<>(logLines(ofAcme, "acme", TASKS));
            expected.addAll(logLines(ofGlobex, "globex", TASKS));
            expected.addAll(logLines(urgent, "urgent", SLOTS));
            assertEquals(
                    expected.stream().sorted().toList(),
                    Files.readAllLines(log).stream().sorted().toList(),
                    "each task's line has the id of its request");
        } finally {
            System.clearProperty("tenant.log");
        }
    }

    /** Returns once the job is submitted. */
    private HttpResponse<Stream<String>> post(String path, String label, int tasks) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(server.address().resolve(path))
                .POST(BodyPublishers.ofString(calls.getLocalPort() + " " + label + " " + tasks))
                .build();
        return HttpClient.newHttpClient().send(request, BodyHandlers.ofLines());
    }

    private void endOldestTask() throws IOException {
        running.remove().socket().close();
        fillSlots();
    }

    private void fillSlots() throws IOException {
        for (; running.size() < SLOTS && started < 2 * TASKS + SLOTS; started++) {
            Socket socket = calls.accept();
            running.add(new Running(new DataInputStream(socket.getInputStream()).readUTF(), socket));
        }
    }

    private List<String> labels() {
        return running.stream().map(Running::label).sorted().toList();
    }

    private static List<String> logLines(HttpResponse<?> response, String label, int tasks) {
        String request = response.headers().firstValue("Request-Id").orElseThrow();
        return Stream.iterate(0, n -> n + 1)
                .limit(tasks)
                .map(n -> request + " " + label + " " + n)
                .toList();
    }

    /** Both tenants' jars have a class {@code tenant.Report}, and the two differ. */
    private static Path buildJar(Path directory, String tenant) throws IOException {
        Path classes = directory.resolve(tenant);
        Path services = Files.createDirectories(classes.resolve("META-INF/services"));
        Files.writeString(services.resolve(Tenant.Program.class.getName()), "tenant.Report");
        Path source = classes.resolve("Report.java");
        try (InputStream template = JobServerTest.class.getResourceAsStream("/Report.java.txt")) {
            Files.writeString(source, new String(template.readAllBytes()).replace("@TENANT@", tenant));
        }
        Path jar = directory.resolve(tenant + ".jar");
        run(
                "javac",
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                classes.toString(),
                source.toString());
        run("jar", "--create", "--file", jar.toString(), "-C", classes.toString(), ".");
        return jar;
    }

    private static void run(String tool, String... arguments) {
        assertEquals(0, ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments));
    }
}
