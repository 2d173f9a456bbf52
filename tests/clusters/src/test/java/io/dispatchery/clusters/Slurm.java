package io.dispatchery.clusters;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

final class Slurm implements Manager {
    @Override
    public String backend() {
        return "slurm";
    }

    @Override
    public void kill(Victim victim) throws Exception {
        String job = Shell.run("squeue", "--noheader", "--format=%i %k").stream()
                .filter(line -> line.endsWith(" executor " + victim.executorId()))
                .findFirst()
                .orElseThrow();
        Shell.run("scancel", "--batch", "--signal=USR1", job.substring(0, job.indexOf(' ')));
    }

    @Override
    public List<String> executors() throws Exception {
        return Shell.run("squeue", "--noheader", "--format=%i");
    }

    @Override
    public List<String> leftovers() throws Exception {
        List<String> all = new ArrayList<>(executors());
        // Only the logs of this Slurm's jobs, which it remembers for five minutes.
        for (String name : Shell.run("squeue", "--noheader", "--states=all", "--format=%j").stream()
                .distinct()
                .toList()) {
            all.addAll(Shell.filesIn(Path.of(System.getProperty("user.home")), name + "-.*"));
        }
        all.addAll(Shell.filesIn(Manager.directory().resolve("tmp"), ".*"));
        return all;
    }
}
