package io.dispatchery.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

final class Standalone implements Manager {
    @Override
    public String backend() {
        return "standalone";
    }

    @Override
    public Map<String, String> settings() throws IOException {
        return Map.of("standalone.masters", master());
    }

    @Override
    public void kill(Victim victim) throws Exception {
        operate("kill", victim.applicationId(), victim.executorId());
    }

    @Override
    public List<String> executors() throws Exception {
        return operate("status").stream()
                .filter(line -> line.startsWith("executor\t"))
                .toList();
    }

    @Override
    public List<String> leftovers() throws Exception {
        List<String> all = new ArrayList<>(operate("status"));
        all.removeIf(line -> line.startsWith("worker\t"));
        for (String worker : List.of("worker1", "worker2")) {
            Path scratch = Manager.directory().resolve(worker);
            for (String work : Shell.filesIn(scratch, ".*")) {
                all.addAll(Shell.filesIn(scratch.resolve(work), "executor-.*"));
            }
        }
        return all;
    }

    private static String master() throws IOException {
        return Files.readString(Manager.directory().resolve("master.url")).strip();
    }

    /** The command, but in this JVM, since it is polled. */
    private static List<String> operate(String... words) throws IOException {
        List<String> line = new ArrayList<>(List.of("standalone"));
        line.addAll(List.of(words));
        line.addAll(List.of("--master", master()));
        ByteArrayOutputStream results = new ByteArrayOutputStream();
        assertThat(Main.run(results, System.err, line.toArray(String[]::new))).isZero();
        return results.toString(UTF_8).lines().toList();
    }
}
