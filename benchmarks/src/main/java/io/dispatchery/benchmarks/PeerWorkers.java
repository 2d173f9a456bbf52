package io.dispatchery.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Two worker JVMs with 2 GB of heap each, for a peer that does not start its own. They end when the peer does. */
final class PeerWorkers {
    private PeerWorkers() {}

    /** Runs the class twice, with the argument {@code worker} before the given one. */
    static void start(Class<?> main, String argument) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        exitOnFailure();
        List<Process> workers = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            workers.add(new ProcessBuilder(java, "-Xmx2g", "-cp", classPath, main.getName(), "worker", argument)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(Path.of("worker-" + i + ".log").toFile())
                    .start());
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            workers.forEach(Process::destroy);
            workers.forEach(worker -> worker.onExit().join());
        }));
    }

    /** A worker calls this first, so that it also ends when the peer is killed. */
    static void endWithParent() {
        new Thread(() -> {
                    try {
                        System.in.readAllBytes(); // Returns when the peer is gone.
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    } finally {
                        System.exit(0);
                    }
                })
                .start();
    }

    /** The peer's threads would keep its JVM alive after a failure, and so its workers. */
    private static void exitOnFailure() {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            System.exit(1);
        });
    }
}
