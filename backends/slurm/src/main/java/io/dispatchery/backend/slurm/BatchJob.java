package io.dispatchery.backend.slurm;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.launch.LaunchScript;
import io.dispatchery.backend.launch.NodeSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The options and the script that {@code sbatch} gets for one executor. */
record BatchJob(ExecutorLaunch launch, Settings settings, String classPath, Path log, boolean keepsLog) {
    /** Makes the script kill its executor at once, and still clean up. */
    static final String KILL_SIGNAL = "USR1";

    /**
     * The shell stays, to delete the executor's files. A signal ends {@code wait} early, hence the loop. An executor
     * that has outlived its driver deletes its home, and then nobody else is left to delete the log.
     */
    private static final String SCRIPT = """
            #!/bin/sh
            executor() {
            %s}
            %sfor scratch in %s; do
              home=$(mkdir -p -- "$scratch" && mktemp -d "$scratch/dispatchery-executor-XXXXXX") && break
            done
            [ -n "$home" ] || exit 1
            executor "$@" --home "$home" &
            child=$!
            trap 'kill -TERM $child 2>/dev/null' TERM
            trap 'kill -KILL $child 2>/dev/null' %s
            while wait $child; status=$?; kill -0 $child 2>/dev/null; do :; done
            trap '' TERM
            [ -d "$home" ] || %s
            rm -rf -- "$home"
            exit $status
            """;

    /** The first of these in which the job can write is used. A variable may be the login node's, and wrong here. */
    private static final String NODES_SCRATCH = "${SLURM_TMPDIR:+\"$SLURM_TMPDIR\"} ${TMPDIR:+\"$TMPDIR\"} /tmp";

    /** Later options win, so the user's can change the size but not what the backend relies on. */
    List<String> options(UserOptions own) {
        List<String> options = new ArrayList<>(List.of(
                "--nodes=1",
                "--ntasks=1",
                "--cpus-per-task=" + launch.cores(),
                "--comment=executor " + launch.executorId()));
        if (!own.choosesMemory()) {
            options.add("--mem=" + NodeSettings.mebibytes(launch, settings) + "M");
        }
        addIfChosen(options, "--partition=", settings.get(SlurmProvider.PARTITION));
        addIfChosen(options, "--account=", settings.get(SlurmProvider.ACCOUNT));
        addIfChosen(options, "--gres=gpu:", settings.get(SlurmProvider.GPUS));
        settings.find(SlurmProvider.TIME)
                .ifPresent(time -> options.add("--time=" + (time.minusNanos(1).toMinutes() + 1)));
        options.addAll(own.words());
        options.addAll(List.of(
                "--no-requeue", "--ignore-pbs", "--open-mode=append", "--output=" + literalPattern(log.toString())));
        return options;
    }

    private static void addIfChosen(List<String> options, String option, String value) {
        if (!value.isEmpty()) {
            options.add(option + value);
        }
    }

    /** Slurm expands {@code %} in a file name, unless the name holds a backslash. */
    private static String literalPattern(String path) {
        return path.contains("\\") ? path.replace("\\", "\\\\") : path.replace("%", "%%");
    }

    String script(boolean slurmManagesGpus) {
        String scratch = settings.get(StandardSettings.SCRATCH_DIRECTORY);
        return SCRIPT.formatted(
                LaunchScript.exports(Map.of(
                                ExecutorLaunch.LOG_VARIABLE,
                                log.toString(),
                                ExecutorLaunch.LOG_FILE_VARIABLE,
                                log.toString()))
                        + LaunchScript.exec(launch, settings, classPath),
                Gpus.script(launch.profile(), slurmManagesGpus),
                scratch.isEmpty() ? NODES_SCRATCH : LaunchScript.quote(scratch),
                KILL_SIGNAL,
                keepsLog ? ":" : "rm -f " + LaunchScript.quote(log.toString()));
    }
}
