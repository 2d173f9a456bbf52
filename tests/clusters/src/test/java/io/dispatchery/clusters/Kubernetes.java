package io.dispatchery.clusters;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Drivers get only the rights in rbac.yaml, by way of {@code KUBECONFIG}. The operator is an administrator. */
final class Kubernetes implements Manager {
    private static final String OURS = "--selector=dispatchery.io/application";

    static List<String> kubectl(String... arguments) throws Exception {
        String[] command = new String[arguments.length + 2];
        command[0] = "kubectl";
        command[1] = "--kubeconfig=" + Manager.directory().resolve("kubeconfig");
        System.arraycopy(arguments, 0, command, 2, arguments.length);
        return Shell.run(command);
    }

    /** Runs a verb of the manager's script. */
    static void host(String verb, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Manager.PROJECT.resolve(".ci/hosts/kubernetes.sh").toString(),
                verb,
                Manager.directory().toString()));
        command.addAll(List.of(arguments));
        Shell.run(command.toArray(String[]::new));
    }

    /** A pod template for the one small node, with more lines in its spec. */
    static String template(String... lines) {
        return template(UnaryOperator.identity(), lines);
    }

    static String template(UnaryOperator<String> change, String... lines) {
        try {
            Path data = Files.createDirectories(Manager.directory().resolve("data"));
            String yaml = """
                    apiVersion: v1
                    kind: Pod
                    spec:
                      hostNetwork: true
                      %s
                      volumes: [{name: data, hostPath: {path: "%s"}}]
                      containers:
                        - name: executor
                          image: localhost/java:17
                          imagePullPolicy: Never
                          resources: {requests: {cpu: 100m}}
                          volumeMounts: [{name: data, mountPath: "%s"}]
                    """.formatted(String.join("\n  ", lines), data, data);
            return Files.writeString(Files.createTempFile(Manager.directory(), "pod", ".yaml"), change.apply(yaml))
                    .toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String pod(String applicationId, String executorId) {
        return "dispatchery-" + applicationId + "-" + executorId;
    }

    @Override
    public String backend() {
        return "kubernetes";
    }

    @Override
    public Map<String, String> settings() {
        return Map.of("kubernetes.pod.template", template());
    }

    @Override
    public void kill(Victim victim) throws Exception {
        kubectl("delete", "pod", "--now", "--wait=false", pod(victim.applicationId(), victim.executorId()));
    }

    @Override
    public List<String> executors() throws Exception {
        return kubectl("get", "pods", OURS, "-oname", "--field-selector=status.phase!=Failed,status.phase!=Succeeded");
    }

    @Override
    public List<String> leftovers() throws Exception {
        return kubectl("get", "pods,secrets", "--all-namespaces", OURS, "-oname");
    }

    @Override
    public void tidyAfterDeath(String applicationId) throws Exception {
        kubectl("delete", "secret", OURS + "=" + applicationId);
    }
}
