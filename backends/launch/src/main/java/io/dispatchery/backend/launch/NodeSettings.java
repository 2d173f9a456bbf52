package io.dispatchery.backend.launch;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** What every backend for a cluster manager needs to know about the machines that its executors run on. */
public final class NodeSettings {
    public static final Setting<String> JAVA = Setting.text(
            "node.java",
            "",
            "The `java` program on a cluster manager's nodes. By default the image's on Kubernetes; elsewhere the"
                    + " driver's if the node has it, or else the node's own.");
    public static final Setting<String> CLASS_PATH = Setting.text(
            "node.classpath",
            "",
            "Dispatchery's jars on a cluster manager's nodes, as for `java -cp`. By default the driver's class path on"
                    + " Slurm, copies from it on YARN, and `/opt/dispatchery/lib/*` on Kubernetes.");
    public static final Setting<Long> MEMORY_OVERHEAD = Setting.size(
            "executor.memory.overhead",
            "",
            "The memory asked of a cluster manager for each executor beyond its heap."
                    + " By default a tenth of the heap, and at least 384m.");

    private static final long MEBIBYTE = 1 << 20;
    private static final long LEAST_OVERHEAD = 384 * MEBIBYTE;

    private NodeSettings() {}

    /** These settings and a backend's own, for its provider to declare. */
    public static List<Setting<?>> and(Setting<?>... own) {
        List<Setting<?>> all = new ArrayList<>(List.of(JAVA, CLASS_PATH, MEMORY_OVERHEAD));
        all.addAll(List.of(own));
        return all;
    }

    /** The memory to ask for, in MiB: the heap and the overhead. */
    public static long mebibytes(ExecutorLaunch launch, Settings settings) {
        long overhead = settings.find(MEMORY_OVERHEAD).orElse(Math.max(LEAST_OVERHEAD, launch.memoryBytes() / 10));
        return (launch.memoryBytes() + overhead + MEBIBYTE - 1) / MEBIBYTE;
    }

    /** Dispatchery's class path on a node that sees the driver's files, as for {@code java -cp}. */
    public static String sharedClassPath(SchedulerBackend.Context context) throws IOException {
        String chosen = context.settings().get(CLASS_PATH);
        return chosen.isEmpty()
                ? context.executorClassPath().stream().map(Path::toString).collect(Collectors.joining(":"))
                : chosen;
    }
}
