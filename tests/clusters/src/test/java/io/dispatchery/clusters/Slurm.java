package io.dispatchery.clusters;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

final class Slurm implements Manager {
    /** This machine's address on the nodes' network. */
    static final String LOGIN_NODE = "10.213.0.20";

    /** An account that is not the driver's. */
    static final String ACCOUNT = "dcl-slurm";

    @Override
    public Map<String, String> settings() {
        return Map.of("host", LOGIN_NODE);
    }

    /** The settings that run executors under {@link #ACCOUNT}, with their logs in a new directory of this name. */
    static Map<String, String> underAnotherAccount(String name, String moreOptions) throws IOException {
        Path logs = sharedDirectory(name);
        return Map.of(
                "slurm.options", "--uid=" + ACCOUNT + " --chdir=/ " + moreOptions,
                "slurm.log.dir", logs.toString(),
                "node.classpath", Manager.directory().resolve("lib") + "/*");
    }

    /** A new directory in which, as in {@code /tmp}, each account may write and delete its own. */
    static Path sharedDirectory(String name) throws IOException {
        Path directory = Files.createTempDirectory(Manager.directory(), name);
        return Files.setAttribute(directory, "unix:mode", 01777);
    }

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
