package io.dispatchery.backend.slurm;

import io.dispatchery.api.DispatcheryException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What one application asks of Slurm. Its jobs all have one name, so that one call covers them however many they are. */
final class Slurm {
    private static final Pattern EXIT_CODE = Pattern.compile("\\bExitCode=(\\d+):(\\d+)");
    private static final Pattern SUBMITTED = Pattern.compile("(?m)^(\\d{1,10})(?:;(.*))?$");

    /** {@code scancel} keeps trying to signal a job that is in its prolog. */
    private static final Duration SIGNAL_PATIENCE = Duration.ofSeconds(3);

    /** How long the controller may be away when the driver starts. */
    private static final Duration OUTAGE_PATIENCE = Duration.ofSeconds(30);

    private static final long FIRST_OUTAGE_PAUSE_MILLIS = 250;

    private final Commands commands;
    private final String jobName;
    private final UserOptions userOptions;

    /** The clusters that have taken jobs. It is empty unless clusters were chosen. */
    private final Set<String> clusters = new ConcurrentSkipListSet<>();

    private volatile boolean federated;

    Slurm(Commands commands, String jobName, UserOptions userOptions) {
        this.commands = commands;
        this.jobName = jobName;
        this.userOptions = userOptions;
    }

    String jobName() {
        return jobName;
    }

    /** Fails if Slurm cannot be reached. */
    Configuration configuration() throws InterruptedException {
        long begin = System.nanoTime();
        for (long pause = FIRST_OUTAGE_PAUSE_MILLIS; ; pause *= 2) {
            try {
                return new Configuration(commands.run(List.of("scontrol", "show", "config")));
            } catch (Commands.Failure e) {
                if (Refusals.isLastingError(e) || System.nanoTime() - begin > OUTAGE_PATIENCE.toNanos()) {
                    throw e;
                }
                Thread.sleep(pause);
            }
        }
    }

    /** Slurm carries the environment of {@code sbatch} to the job. */
    JobId submit(List<String> options, List<String> avoidedNodes, String script, Map<String, String> credentials) {
        List<String> command = new ArrayList<>(List.of("sbatch"));
        command.addAll(options);
        if (!avoidedNodes.isEmpty()) {
            String own = userOptions.excludedNodes();
            command.add("--exclude=" + (own.isEmpty() ? "" : own + ",") + String.join(",", avoidedNodes));
        }
        command.addAll(clustersOption(userOptions.clusters()));
        command.addAll(List.of("--parsable", "--export=ALL", "--job-name=" + jobName));
        String answer = commands.run(command, script, credentials);
        Matcher parts = SUBMITTED.matcher(answer);
        if (!parts.find()) {
            throw new DispatcheryException("sbatch gave no job id, but \"" + answer + "\"; check slurm.options");
        }
        JobId id = new JobId(parts.group(1), Objects.requireNonNullElse(parts.group(2), ""));
        federated = federated || id.isFederated();
        if (!id.cluster().isEmpty()) {
            clusters.add(id.cluster());
        }
        return id;
    }

    /** The clusters that may have jobs. Others are left out where possible, since one that is down fails the command. */
    private List<String> everyCluster() {
        String chosen = userOptions.clusters();
        return clustersOption(
                !chosen.isEmpty() && (federated || clusters.isEmpty()) ? chosen : String.join(",", clusters));
    }

    /** The option needs the accounting database, so it is left out for jobs that were submitted without it. */
    private List<String> only(String cluster) {
        return clustersOption(clusters.isEmpty() ? "" : cluster);
    }

    private static List<String> clustersOption(String names) {
        return names.isEmpty() ? List.of() : List.of("--clusters=" + names);
    }

    /** The jobs that Slurm remembers. It forgets one some minutes after its end. */
    List<JobStatus> statuses() {
        String user = userOptions.user();
        List<String> command = new ArrayList<>(List.of(
                "squeue",
                "--noheader",
                "--all",
                user.isEmpty() ? "--me" : "--user=" + user,
                "--states=all",
                "--name=" + jobName,
                "--Format=" + JobStatus.FORMAT));
        command.addAll(everyCluster());
        if (federated && clusters.isEmpty()) {
            // With --federation alone, the record that a job leaves behind can hide the one that runs.
            command.add("--sibling");
        }
        return JobStatus.parse(commands.run(command, "", JobStatus.ENVIRONMENT));
    }

    /** Leaves a queued job only the user's own exclusions. Returns false if it could not, as when the job has just started. */
    boolean stopAvoidingNodes(JobStatus job) {
        try {
            control(job, "update", "JobId=" + job.id(), "ExcNodeList=" + userOptions.excludedNodes());
            return true;
        } catch (DispatcheryException e) {
            return false;
        }
    }

    private String control(JobStatus job, String... words) {
        List<String> command = new ArrayList<>(List.of("scontrol"));
        command.addAll(federated ? clustersOption(job.cluster()) : only(job.cluster()));
        command.addAll(List.of(words));
        return commands.run(command);
    }

    /** How the job's script ended, as the end of a sentence; or nothing. */
    String describeExit(JobStatus job) {
        try {
            return describeExitIn(control(job, "show", "job", job.id()));
        } catch (DispatcheryException e) {
            return "";
        }
    }

    static String describeExitIn(String details) {
        Matcher code = EXIT_CODE.matcher(details);
        if (!code.find()) {
            return "";
        }
        return !code.group(2).equals("0")
                ? ", by signal " + code.group(2)
                : code.group(1).equals("0") ? "" : ", with status " + code.group(1);
    }

    void cancel(List<JobStatus> jobs) {
        jobs.stream().collect(Collectors.groupingBy(JobStatus::cluster)).forEach((cluster, there) -> {
            List<String> selection = new ArrayList<>(only(cluster));
            there.forEach(job -> selection.add(job.id()));
            cancelSelection(selection);
        });
    }

    /** Cancels the jobs by name, which also reaches a job whose submission was never confirmed. */
    void cancelAll() {
        cancelSelection(everyCluster());
    }

    /** Cancelling alone would leave a stuck executor running for {@code KillWait}, and its files for good. */
    private void cancelSelection(List<String> selection) {
        try {
            commands.run(
                    scancel(List.of("--batch", "--state=RUNNING", "--signal=" + BatchJob.KILL_SIGNAL), selection),
                    "",
                    Map.of(),
                    SIGNAL_PATIENCE);
        } catch (DispatcheryException e) {
            // The job has just started or just ended, and cancelling it is enough.
        }
        commands.run(scancel(List.of(), selection));
    }

    private List<String> scancel(List<String> options, List<String> selection) {
        List<String> command = new ArrayList<>(List.of("scancel", "--quiet", "--name=" + jobName));
        command.addAll(options);
        command.addAll(selection);
        return command;
    }
}
