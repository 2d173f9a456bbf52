package shop;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.function.SerializableCallable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;

/** Compares answers with the right ones, and makes every executor take part in computing them. */
final class Checks {
    private final Dispatchery cluster;
    private final int executors;
    private final Path directory;
    private final List<String> failures = new ArrayList<>();

    Checks(Dispatchery cluster, int executors, Path directory) {
        this.cluster = cluster;
        this.executors = executors;
        this.directory = directory;
    }

    int executors() {
        return executors;
    }

    List<String> failures() {
        return failures;
    }

    void expect(String subject, Object right, Callable<?> answer) {
        try {
            Object given = answer.call();
            if (!right.equals(given)) {
                failures.add(subject + " gave " + abridged(given) + ", not " + abridged(right));
            }
        } catch (Exception | LinkageError e) {
            failures.add(subject + " failed: " + e);
        }
    }

    /** The answer must be right on the driver, and on each executor. */
    void expectEverywhere(String subject, Object right, SerializableCallable<?> answer) {
        expect(subject + " on the driver", right, answer);
        expect(subject + " in tasks", Collections.nCopies(executors, right), () -> onEachExecutor(answer));
    }

    <T> List<T> onEachExecutor(SerializableCallable<T> task) throws IOException {
        return numbers(executors, executors).map(number -> task.call()).collect();
    }

    /** A range whose first tasks wait for each other, so that no executor can run them all. */
    Dataset<Long> numbers(long count, int partitions) throws IOException {
        String meeting = Files.createTempDirectory(directory, "meeting").toString();
        int expected = executors;
        return cluster.range(count, partitions).mapPartitions(numbers -> {
            meet(new File(meeting), expected);
            return numbers;
        });
    }

    /** JVMs with one history give the same identity hashes, so each draws another number of them. */
    private static void meet(File meeting, int expected) throws IOException, InterruptedException {
        String self = "executor " + TaskContext.current().orElseThrow().executorId();
        new File(meeting, self).createNewFile();
        Instant deadline = Instant.now().plusSeconds(30);
        while (meeting.list().length < expected) {
            if (Instant.now().isAfter(deadline)) {
                throw new PermanentFailureException("an executor has taken no task for 30 s");
            }
            Thread.sleep(2);
        }
        int rank = Arrays.stream(meeting.list()).sorted().toList().indexOf(self);
        for (int i = 0; i < 1000 * rank; i++) {
            System.identityHashCode(new Object());
        }
    }

    private static String abridged(Object value) {
        String text = String.valueOf(value);
        return text.length() <= 200 ? text : text.substring(0, 200) + "...";
    }
}
