package io.dispatchery.backend.kubernetes;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.backend.launch.DriverAddress;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FieldValidateable.Validation;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.PodResource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Creates a pod for each executor, and follows them all with one informer, which lists them again whenever its watch
 * cannot resume. The driver's pod owns the Secret and the pods. With no such pod, the Secret owns the pods.
 */
final class KubernetesBackend implements SchedulerBackend {
    /** Zero would remove a pod from the API without waiting for its node to end it. */
    private static final long KILL_GRACE_SECONDS = 1;

    private static final Duration DELETE_AGAIN = Duration.ofSeconds(5);
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(15);
    private static final long CLOSE_POLL_MILLIS = 50;

    private final Context context;
    private final Manifests manifests;
    private final PodReports reports;
    private final ScheduledExecutorService threads;
    private final KubernetesClient client;
    private final SharedIndexInformer<Pod> informer;
    private final @Nullable Pod driverPod;

    /** The executors whose end is not reported yet. */
    private final Set<String> live = ConcurrentHashMap.newKeySet();

    private final Set<String> created = ConcurrentHashMap.newKeySet();
    private @Nullable HasMetadata owner;

    /** Whether a request to create something may have got through, even if no answer came. */
    private boolean asked;

    private boolean closed;

    KubernetesBackend(Context context) throws InterruptedException {
        this.context = context;
        manifests = new Manifests(context.applicationId(), context.settings(), new KubernetesSerialization());
        reports = new PodReports(context, manifests.containerName());
        threads = new ScheduledThreadPoolExecutor(2, KubernetesBackend::daemon, new ThreadPoolExecutor.DiscardPolicy());
        client = ApiServer.connect(context.settings(), threads);
        try {
            ApiServer.awaitAnswer(() -> pods().list());
            driverPod = findDriverPod();
            informer = pods().runnableInformer(0).exceptionHandler((started, failure) -> started);
            informer.addEventHandler(new Changes());
            informer.run();
        } catch (RuntimeException | InterruptedException e) {
            client.close();
            threads.shutdownNow();
            if (e instanceof RuntimeException failure && !(e instanceof DispatcheryException)) {
                throw ApiServer.failure("watch pods", client, failure);
            }
            throw e;
        }
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "dispatchery-kubernetes");
        thread.setDaemon(true);
        return thread;
    }

    private @Nullable Pod findDriverPod() {
        String chosen = context.settings().get(KubernetesProvider.DRIVER_POD);
        if (!chosen.isEmpty()) {
            Pod pod = client.pods().withName(chosen).get();
            if (pod == null) {
                throw new DispatcheryException("the namespace " + client.getNamespace() + " has no pod " + chosen
                        + "; see the setting kubernetes.driver.pod");
            }
            return pod;
        }
        String hostName = System.getenv("HOSTNAME");
        Pod namesake = ApiServer.isInPod() && hostName != null
                ? client.pods().withName(hostName).get()
                : null;
        return namesake != null && hasAddress(namesake, driverHost().orElse("")) ? namesake : null;
    }

    /** A pod may have an address of each family, and Java spells those of IPv6 otherwise than Kubernetes. */
    static boolean hasAddress(Pod pod, String address) {
        return pod.getStatus().getPodIPs().stream()
                .map(own -> new InetSocketAddress(own.getIp(), 0).getAddress())
                .anyMatch(own -> own != null && own.getHostAddress().equals(address.replaceFirst("%.*", "")));
    }

    private FilterWatchListDeletable<Pod, PodList, PodResource> pods() {
        return client.pods().withLabel(Manifests.APPLICATION_LABEL, context.applicationId());
    }

    @Override
    public Optional<String> driverHost() {
        return DriverAddress.towards(client.getMasterUrl().getHost());
    }

    @Override
    public void start(ExecutorLaunch launch) {
        String executorId = launch.executorId();
        String logUrl = client.getMasterUrl() + "api/v1/namespaces/" + client.getNamespace() + "/pods/"
                + manifests.podName(executorId) + "/log";
        try {
            if (owner == null) {
                HasMetadata secret = create(manifests.secret(launch.credentials(), driverPod));
                owner = driverPod != null ? driverPod : secret;
                asked = true;
            }
            live.add(executorId);
            created.add(executorId);
            create(manifests.pod(launch, owner, logUrl));
        } catch (KubernetesClientException e) {
            live.remove(executorId);
            DispatcheryException failure =
                    ApiServer.failure("create a " + (owner == null ? "Secret" : "Pod"), client, e);
            if (!ApiServer.mayPass(e)) {
                throw failure;
            }
            asked = true;
            context.refused(executorId, String.valueOf(failure.getMessage()));
            return;
        }
        checkLater(executorId, new PodWait(context, executorId));
    }

    /** Names are unique to this driver, so a conflict comes from a retry of a request that had got through. */
    private HasMetadata create(HasMetadata object) {
        try {
            // Otherwise the server drops a template's misspelt field.
            return client.resource(object).fieldValidation(Validation.STRICT).create();
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_CONFLICT
                    && "AlreadyExists".equals(e.getStatus().getReason())) {
                return object instanceof Pod ? object : replace(object);
            }
            throw e;
        }
    }

    /** The Secret's id is needed, and the driver has no right to read Secrets. */
    private HasMetadata replace(HasMetadata secret) {
        client.resource(secret).delete();
        return client.resource(secret).create();
    }

    private void checkLater(String executorId, PodWait wait) {
        later(wait.period(), () -> {
            Pod known = informer.getStore().getByKey(client.getNamespace() + "/" + manifests.podName(executorId));
            if (live.contains(executorId) && (known == null || !reports.isRunning(known))) {
                if (known == null || PodReports.nodeOf(known).isPresent()) {
                    check(executorId, wait);
                }
                checkLater(executorId, wait);
            }
        });
    }

    /** The informer may be behind, and never hears of a pod that came and went while its watch was down. */
    private void check(String executorId, PodWait wait) {
        String name = manifests.podName(executorId);
        Pod pod;
        try {
            pod = client.pods().withName(name).get();
        } catch (KubernetesClientException e) {
            return;
        }
        if (pod == null) {
            if (live.remove(executorId)) {
                context.exited(executorId, ExitCause.preempted("pod " + name + " was deleted"));
            }
        } else if (PodReports.nodeOf(pod).isPresent() && !reports.isRunning(pod) && wait.look(pod, eventsOf(pod))) {
            live.remove(executorId);
        }
    }

    private @Nullable List<Event> eventsOf(Pod pod) {
        try {
            return client.v1()
                    .events()
                    .withField("involvedObject.uid", pod.getMetadata().getUid())
                    .list()
                    .getItems();
        } catch (KubernetesClientException e) {
            return null;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Each step handles the failures of its requests.
    private void later(Duration delay, Runnable step) {
        threads.schedule(step, delay.toMillis(), MILLISECONDS);
    }

    @Override
    public void stop(String executorId) {
        if (created.remove(executorId)) {
            delete(manifests.podName(executorId));
        }
    }

    /** A pod that stayed because the server was away would hold its share of the quota until the application ends. */
    private void delete(String podName) {
        try {
            client.pods().withName(podName).withGracePeriod(KILL_GRACE_SECONDS).delete();
        } catch (KubernetesClientException e) {
            if (!ApiServer.mayPass(e)) {
                throw ApiServer.failure("delete the pod " + podName, client, e);
            }
            later(DELETE_AGAIN, () -> delete(podName));
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (client;
                informer) {
            if (asked) {
                deleteAll();
            }
        } catch (KubernetesClientException e) {
            throw new DispatcheryException(
                    "the pods and the Secret may be left; remove them with `kubectl delete pods,secrets -l dispatchery.io/application="
                            + context.applicationId() + "`",
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            threads.shutdownNow();
        }
    }

    private void deleteAll() throws InterruptedException {
        long deadline = System.nanoTime() + CLOSE_PATIENCE.toNanos();
        ApiServer.awaitAnswer(() -> {
            pods().withGracePeriod(KILL_GRACE_SECONDS).delete();
            client.secrets().withName(manifests.secretName()).delete();
        });
        while (!(live.isEmpty() && informer.getStore().list().isEmpty()) && System.nanoTime() - deadline < 0) {
            Thread.sleep(CLOSE_POLL_MILLIS);
        }
    }

    private final class Changes implements ResourceEventHandler<Pod> {
        @Override
        public void onAdd(Pod pod) {
            report(pod, false);
        }

        @Override
        public void onUpdate(Pod before, Pod pod) {
            report(pod, false);
        }

        @Override
        public void onDelete(Pod pod, boolean finalStateUnknown) {
            report(pod, true);
        }

        private void report(Pod pod, boolean deleted) {
            String executorId = pod.getMetadata().getLabels().getOrDefault(Manifests.EXECUTOR_LABEL, "");
            if (live.contains(executorId) && reports.report(executorId, pod, deleted)) {
                live.remove(executorId);
            }
        }
    }
}
