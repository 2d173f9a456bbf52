package io.dispatchery.backend.yarn;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.backend.launch.ExecutorLog;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;

/** Why a container ended, from its exit status and YARN's diagnostics. */
final class Exits {
    private static final int SIGTERM_STATUS = 143;
    private static final int MOST_CHARACTERS = 2_000;

    /** The NodeManager appends the end of the file {@code stderr} after these words. */
    private static final String LOG_FOLLOWS = " bytes of stderr :";

    private Exits() {}

    static ExitCause cause(String container, int status, String diagnostics) {
        String words = diagnostics
                .replaceAll("\\[\\d{4}-\\d\\d-\\d\\d [\\d:.]+]", "")
                .replaceAll("(?s)Dump of the process-tree.*", "")
                .strip();
        String first = words.lines().findFirst().orElse("");
        return switch (status) {
            case ContainerExitStatus.PREEMPTED,
                    ContainerExitStatus.ABORTED,
                    ContainerExitStatus.DISKS_FAILED,
                    ContainerExitStatus.KILLED_BY_APPMASTER,
                    ContainerExitStatus.KILLED_BY_RESOURCEMANAGER,
                    ContainerExitStatus.KILLED_AFTER_APP_COMPLETION,
                    ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER,
                    SIGTERM_STATUS ->
                ExitCause.preempted("YARN ended " + container + " with status " + status + ": " + first);
            case ContainerExitStatus.KILLED_EXCEEDED_PMEM, ContainerExitStatus.KILLED_EXCEEDED_VMEM ->
                ExitCause.failed("YARN ended " + container + ": " + first
                        + " (see the settings executor.memory and executor.memory.overhead)");
            default -> ExitCause.failed(container + " exited with status " + status + detail(words));
        };
    }

    private static String detail(String words) {
        int marker = words.lastIndexOf(LOG_FOLLOWS);
        if (marker >= 0) {
            return ExecutorLog.quote(words.substring(marker + LOG_FOLLOWS.length()));
        }
        return words.isEmpty() ? "" : ": " + words.substring(0, Math.min(words.length(), MOST_CHARACTERS));
    }
}
