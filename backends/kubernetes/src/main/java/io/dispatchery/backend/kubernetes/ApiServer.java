package io.dispatchery.backend.kubernetes;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Settings;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.io.File;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Connects to the cluster that the settings name, and puts its refusals in words and classes them. */
final class ApiServer {
    /** The client's own ten would keep a user with a wrong address waiting for minutes. */
    private static final int RETRIES = 4;

    private static final Duration FIRST_ANSWER_PATIENCE = Duration.ofSeconds(20);
    private static final long FIRST_ANSWER_PAUSE_MILLIS = 250;

    /** The codes for a bad request, no identity, no such namespace, a request that is too large, and an invalid object. */
    private static final Set<Integer> LASTING_CODES = Set.of(400, 401, 404, 413, 422);

    /** A full quota has the code 403 too, so only their words tell the refusals of rights, policies and limit ranges. */
    private static final Pattern LASTING_REFUSAL = Pattern.compile(
            "cannot \\w+ resource|violates PodSecurity|denied (the )?request|failed quota|usage per |is being terminated");

    private ApiServer() {}

    static KubernetesClient connect(Settings settings, Executor callbacks) {
        Config config = config(settings);
        config.setRequestRetryBackoffLimit(RETRIES);
        String namespace = settings.get(KubernetesProvider.NAMESPACE);
        if (!namespace.isEmpty() || config.getNamespace() == null) {
            config.setNamespace(namespace.isEmpty() ? "default" : namespace);
        }
        JdkHttpClientFactory factory = ApiTls.takeOver(config);
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withHttpClientFactory(factory)
                .withTaskExecutor(callbacks)
                .build();
    }

    private static Config config(Settings settings) {
        String file = settings.get(KubernetesProvider.CONFIG);
        String chosen = settings.get(KubernetesProvider.CONTEXT);
        String context = chosen.isEmpty() ? null : chosen;
        if (!file.isEmpty() && !new File(file).isFile()) {
            throw new DispatcheryException("there is no kubeconfig " + file + "; see the setting kubernetes.config");
        }
        Config config = file.isEmpty() ? Config.autoConfigure(context) : Config.fromKubeconfig(context, new File(file));
        String found = config.getCurrentContext() == null
                ? null
                : config.getCurrentContext().getName();
        // The client would fall back on the current context, which may be another cluster.
        if (context != null && !context.equals(found)) {
            throw new DispatcheryException(
                    "the kubeconfig has no context \"" + context + "\"; see the setting kubernetes.context");
        }
        if (found == null && !isInPod()) {
            throw new DispatcheryException("no Kubernetes cluster is configured; name a kubeconfig with a current"
                    + " context in KUBECONFIG, or in the setting kubernetes.config");
        }
        return config;
    }

    static boolean isInPod() {
        return System.getenv("KUBERNETES_SERVICE_HOST") != null;
    }

    /** Repeats a driver's first or last request while the server is away. It gives up early, since the address may be wrong. */
    static void awaitAnswer(Runnable request) throws InterruptedException {
        long deadline = System.nanoTime() + FIRST_ANSWER_PATIENCE.toNanos();
        while (true) {
            try {
                request.run();
                return;
            } catch (KubernetesClientException e) {
                if (!mayPass(e) || System.nanoTime() - deadline > 0) {
                    throw e;
                }
            }
            Thread.sleep(FIRST_ANSWER_PAUSE_MILLIS);
        }
    }

    /** Whether the same request may succeed later. */
    static boolean mayPass(KubernetesClientException thrown) {
        Status status = statusOf(thrown);
        if (status == null) {
            return causes(thrown).noneMatch(CertificateException.class::isInstance);
        }
        int code = Objects.requireNonNullElse(status.getCode(), 0);
        return code == HttpURLConnection.HTTP_FORBIDDEN
                ? !LASTING_REFUSAL.matcher(String.valueOf(status.getMessage())).find()
                : !LASTING_CODES.contains(code);
    }

    /** The server's own message, or else why it was not reached. */
    static DispatcheryException failure(String attempt, KubernetesClient client, RuntimeException thrown) {
        Status status = statusOf(thrown);
        if (status != null) {
            return new DispatcheryException("Kubernetes refused to " + attempt + ": " + status.getMessage(), thrown);
        }
        Throwable cause = causes(thrown)
                .filter(link -> link.getCause() == null || link instanceof ConnectException)
                .findFirst()
                .orElseThrow();
        return new DispatcheryException(
                "cannot " + attempt + " at " + client.getMasterUrl() + " (" + cause + "); check the kubeconfig",
                thrown);
    }

    private static @Nullable Status statusOf(Throwable thrown) {
        return causes(thrown)
                .map(cause -> cause instanceof KubernetesClientException refusal ? refusal.getStatus() : null)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private static Stream<Throwable> causes(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause);
    }
}
