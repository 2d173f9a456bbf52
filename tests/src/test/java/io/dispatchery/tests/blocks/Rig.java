package io.dispatchery.tests.blocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Heard;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Two executors with a scratch directory that the test can look into, and a record of their events. */
final class Rig implements AutoCloseable {
    /** With no managed memory every block is a file. */
    static final String ON_DISK = "memory.managed=1";

    static final int RECORD_BYTES = 200;

    final Dispatchery cluster;
    private final Path scratch;
    private final Heard events = new Heard();

    /** Settings are written as {@code key=value}. */
    Rig(Dispatchery.Builder builder, Path scratch, String... settings) {
        this.scratch = scratch;
        builder.executors(2).cores(1).set("scratch.dir", scratch.toString());
        for (String setting : settings) {
            builder.set(setting.substring(0, setting.indexOf('=')), setting.substring(setting.indexOf('=') + 1));
        }
        cluster = builder.plugin(events.provider()).start();
        cluster.awaitExecutors(2, Await.PATIENCE);
    }

    Rig(String backend, Path scratch, String... settings) {
        this(Dispatchery.builder().backend(backend), scratch, settings);
    }

    /** Gives each number a value that follows from it, and compresses to about half. */
    static PairDataset<Long, byte[]> records(Dataset<Long> numbers) {
        return numbers.mapToPair(n -> new Pair<>(n, valueOf(n)));
    }

    /** The record's number, if its value is sound. */
    static long checked(Pair<Long, byte[]> record) {
        if (!Arrays.equals(record.value(), valueOf(record.key()))) {
            throw new AssertionError("a task saw a damaged record");
        }
        return record.key();
    }

    static long sumBelow(long count) {
        return count * (count - 1) / 2;
    }

    private static byte[] valueOf(long number) {
        byte[] noise = new byte[RECORD_BYTES / 2];
        new SplittableRandom(number).nextBytes(noise);
        return Arrays.copyOf(noise, RECORD_BYTES);
    }

    /** The attempts that ended so, as far as the listener has heard. */
    List<Event.AttemptEnded> attempts(AttemptStatus status) {
        return events.attempts(status);
    }

    <E extends Event> Stream<E> heard(Class<E> kind) {
        return events.all(kind).stream();
    }

    List<File> blockFiles() {
        return filesUnder(scratch.toFile())
                .filter(file -> file.getName().contains(".block"))
                .toList();
    }

    /** Checks that another job runs, that no block is left, and that the listener has heard all that came before. */
    void assertHealthy() throws InterruptedException {
        long jobs = cluster.submit(() -> 0).id();
        assertThat(records(cluster.range(100, 2)).partitionBy(2).count()).isEqualTo(100);
        events.await(Event.JobEnded.class, ended -> ended.jobId() > jobs);
        Await.until(() -> blockFiles().isEmpty(), "the removal of all blocks");
    }

    /** Unlike a walk, this does not mind directories that vanish meanwhile. */
    private static Stream<File> filesUnder(File directory) {
        File[] entries = directory.listFiles();
        return entries == null
                ? Stream.empty()
                : Stream.of(entries).flatMap(entry -> entry.isDirectory() ? filesUnder(entry) : Stream.of(entry));
    }

    @Override
    public void close() {
        cluster.close();
    }
}
