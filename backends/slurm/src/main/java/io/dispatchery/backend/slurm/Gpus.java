package io.dispatchery.backend.slurm;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.launch.LaunchScript;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Makes the GPUs that Slurm gives a job its executor's resource {@code gpu}. */
final class Gpus {
    /**
     * The first of these that Slurm sets names the job's devices. The vendors' variables count from 0 only where a cgroup
     * hides the other devices, as a task's programs do. The last always has the node's numbers.
     */
    static final List<String> VARIABLES = List.of(
            "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "ZE_AFFINITY_MASK", "GPU_DEVICE_ORDINAL", "SLURM_JOB_GPUS");

    private static final String RESOURCE = "gpu";
    private static final Pattern COUNT = Pattern.compile("(?:.*:)?(\\d{1,4})");

    /** Some sites hide the GPUs from a job that has none by a value that names no device. */
    private static final String SCRIPT = """
            gpus=%s
            case $gpus in
            '' | -1 | NoDevFiles) %s ;;
            *) set -- --set %s"$gpus" ;;
            esac
            """;

    private static final String NONE_GIVEN =
            "echo 'dispatchery: the executor is to offer GPUs, but Slurm gave its job none;"
                    + " ask for them with the setting slurm.gpus' >&2; exit 1";

    private Gpus() {}

    /** Adds as many GPUs as the setting {@code slurm.gpus} asks for. Their addresses are known only on the node. */
    static ExecutorProfile addTo(ExecutorProfile profile, String asked) {
        Matcher number = COUNT.matcher(asked);
        int count = number.matches() ? Integer.parseInt(number.group(1)) : asked.isEmpty() ? 0 : 1;
        return count == 0
                ? profile
                : profile.withResource(
                        RESOURCE,
                        IntStream.range(0, count).mapToObj(Integer::toString).toList());
    }

    /**
     * Lines of shell that leave in {@code "$@"} the arguments with which an executor offers its job's GPUs.
     *
     * @param managed whether Slurm hands out GPUs, so that any which it did not give are other jobs'
     */
    static String script(ExecutorProfile profile, boolean managed) {
        StringBuilder setting = new StringBuilder(StandardSettings.RESOURCES.key() + "=");
        profile.resources().forEach((name, addresses) -> {
            if (!name.equals(RESOURCE)) {
                setting.append(name + "=" + String.join(",", addresses) + ",");
            }
        });
        boolean expected =
                !profile.resources().getOrDefault(RESOURCE, List.of()).isEmpty();
        return SCRIPT.formatted(
                "${" + String.join(":-${", VARIABLES) + "}".repeat(VARIABLES.size()),
                managed && expected ? NONE_GIVEN : "set --",
                LaunchScript.quote(setting + RESOURCE + "="));
    }
}
