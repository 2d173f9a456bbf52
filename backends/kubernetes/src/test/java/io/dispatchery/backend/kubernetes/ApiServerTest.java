package io.dispatchery.backend.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.dispatchery.api.settings.Settings;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiServerTest {
    private record Answer(int code, String body) {}

    private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
    private HttpServer server;
    private KubernetesClient client;

    @BeforeEach
    void connect(@TempDir Path directory) throws Exception {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            Answer answer = answers.remove();
            exchange.sendResponseHeaders(answer.code(), 0);
            exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        Path config = Files.writeString(
                directory.resolve("config"), """
                apiVersion: v1
                kind: Config
                clusters: [{name: a, cluster: {server: "http://127.0.0.1:%d"}}]
                contexts: [{name: a, context: {cluster: a}}]
                current-context: a
                """.formatted(server.getAddress().getPort()));
        client = ApiServer.connect(Settings.of(Map.of("kubernetes.config", config.toString())), Runnable::run);
        client.getConfiguration().setRequestRetryBackoffLimit(0);
    }

    @AfterEach
    void close() {
        client.close();
        server.stop(0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | 403 | exceeded quota: tight, requested: pods=1, used: pods=2, limited: pods=2
            true  | 403 | status unknown for quota: tight, resources: pods
            true  | 403 | error looking up service account a/default: serviceaccount default not found
            true  | 409 | Operation cannot be fulfilled on resourcequotas tight: the object has been modified
            true  | 429 | Too many requests, please try again later.
            true  | 500 | Internal error occurred: failed calling webhook
            true  | 504 | Timeout: request did not complete within the allotted timeout
            false | 400 | admission webhook a denied the request
            false | 403 | User a cannot create resource pods in API group
            false | 403 | violates PodSecurity restricted:latest
            false | 403 | failed quota: tight: must specify limits.cpu for: executor
            false | 403 | maximum memory usage per Container is 1Gi, but limit is 2Gi
            false | 403 | unable to create new content in namespace a because it is being terminated
            false | 404 | namespaces a not found
            false | 422 | Pod a is invalid
            """)
    void refusalIsClassedAndQuoted(boolean mayPass, int code, String message) {
        answers.add(new Answer(code, """
                {"kind": "Status", "apiVersion": "v1", "code": %d, "message": "%s"}""".formatted(code, message)));
        assertThatThrownBy(() -> client.pods().list()).isInstanceOfSatisfying(KubernetesClientException.class, e -> {
            assertThat(ApiServer.mayPass(e)).isEqualTo(mayPass);
            assertThat(ApiServer.failure("list", client, e)).hasMessage("Kubernetes refused to list: " + message);
        });
    }

    @Test
    void firstRequestIsRepeatedWhileTheServerIsAway() throws Exception {
        answers.add(new Answer(502, "<html>Bad Gateway</html>"));
        answers.add(new Answer(429, "Too many requests"));
        answers.add(new Answer(200, "{\"kind\": \"PodList\", \"apiVersion\": \"v1\", \"items\": []}"));
        ApiServer.awaitAnswer(() -> client.pods().list());
        assertThat(answers).isEmpty();
    }
}
