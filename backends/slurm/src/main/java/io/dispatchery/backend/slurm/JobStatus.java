package io.dispatchery.backend.slurm;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One line of {@code squeue}. */
record JobStatus(String id, String cluster, String state, String node, String endTime, String reason) {
    static final String FORMAT = "JobID:|,Cluster:|,State:|,NodeList:|,EndTime:|,Reason:";

    /** Makes {@code squeue} print times as seconds since the epoch. */
    static final Map<String, String> ENVIRONMENT = Map.of("SLURM_TIME_FORMAT", "%s");

    /** A federation has a copy of a job on each cluster. The copy whose phase comes first here speaks for the job. */
    enum Phase {
        RUNNING,
        /** Its processes are being ended, or its epilog runs, and its final state is not shown yet. */
        ENDING,
        QUEUED,
        /** Slurm took the request, and would keep it queued for ever. */
        REFUSED,
        FAILED,
        /** It ended through no fault of its own. */
        TAKEN,
        /** Another cluster of the federation has taken it. */
        MOVED
    }

    static List<JobStatus> parse(String output) {
        return output.lines()
                .map(line -> line.strip().split("\\|", 6))
                .filter(f -> f.length == 6)
                .map(f -> new JobStatus(f[0], f[1], finalState(f[2], f[5]), f[3], f[4], f[5]))
                .toList();
    }

    /** The reason tells of a script's failure while the epilog still hides the state. */
    private static String finalState(String state, String reason) {
        if (state.equals("COMPLETING") && reason.matches("NonZeroExitCode|RaisedSignal.*|OutOfMemory")) {
            return reason.equals("OutOfMemory") ? "OUT_OF_MEMORY" : "FAILED";
        }
        return state;
    }

    Phase phase() {
        return switch (state) {
            case "RUNNING", "SUSPENDED", "STOPPED", "SIGNALING", "RESIZING" -> Phase.RUNNING;
            case "COMPLETING", "STAGE_OUT" -> Phase.ENDING;
            case "COMPLETED", "FAILED", "OUT_OF_MEMORY", "DEADLINE", "BOOT_FAIL", "SPECIAL_EXIT" -> Phase.FAILED;
            case "CANCELLED", "TIMEOUT", "PREEMPTED", "NODE_FAIL" -> Phase.TAKEN;
            case "REVOKED" -> Phase.MOVED;
            default -> Refusals.isLastingReason(reason) ? Phase.REFUSED : Phase.QUEUED;
        };
    }

    /** Slurm gives these reasons for a request that the partition can never meet, but also for a passing fault of it. */
    boolean mayLast() {
        return reason.matches("PartitionConfig|PartitionNodeLimit");
    }

    /** Whether it waits because no node that it may use is up and suits it. */
    boolean lacksNodes() {
        return mayLast() || reason.matches("BadConstraints|ReqNodeNotAvail.*");
    }

    boolean needsCancelling() {
        return phase() == Phase.RUNNING || phase() == Phase.QUEUED || phase() == Phase.REFUSED;
    }

    /** The time until Slurm ends it, if that is known. */
    Optional<Duration> timeLeft(Instant now) {
        return endTime.matches("\\d{1,12}")
                ? Optional.of(Duration.ofSeconds(Math.max(0, Long.parseLong(endTime) - now.getEpochSecond())))
                : Optional.empty();
    }

    String describe() {
        String gloss = switch (state) {
            case "TIMEOUT" -> " (it reached its time limit; see the setting slurm.time)";
            case "OUT_OF_MEMORY" -> " (see the settings executor.memory and executor.memory.overhead)";
            default -> reason.matches("None|NonZeroExitCode|") ? "" : " (" + reason + ")";
        };
        boolean over = phase() == Phase.FAILED || phase() == Phase.TAKEN;
        return "Slurm job " + id + (node.isEmpty() ? "" : " on " + node) + (over ? " ended as " : " is ") + state
                + gloss;
    }
}
