package io.dispatchery.testkit.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Sink;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The rules of {@link Sink}. Extend it, and say how to see what the sink has published.
 *
 * @param <T> the records, which are compared with {@code equals}, in any order
 */
public abstract class SinkContract<T> extends Contract {
    private static final int EACH = 20;
    private static final int PARTITIONS = 2;
    private static final int LOSER = 1000;

    protected SinkContract() {
        super(Sink.class);
    }

    /** A new record for each number from zero up. They differ. */
    protected abstract T record(int number);

    /** A sink for this test's destination, which is empty at first and the same at every call. */
    protected abstract Sink<T> sink() throws Exception;

    /** What a reader of the destination finds. It is empty if the reader finds nothing, or refuses what it finds. */
    protected abstract List<T> published() throws Exception;

    /** Changes the record in place and returns true, if the records can be changed. */
    protected boolean change(T record) {
        return false;
    }

    @Test
    @Rule(1)
    void commitPublishesEveryRecordOnce() throws Exception {
        try (DataRig rig = new DataRig()) {
            Run<?> run = begin(rig, 3);
            run.win(0, records(0, 5000));
            run.win(1, List.of());
            run.win(2, records(5000, 1));
            run.commit();

            assertPublished(records(0, 5001));
        }
    }

    @Test
    @Rule(1)
    void writeOfNoPartitionsPublishesNoRecord() throws Exception {
        try (DataRig rig = new DataRig()) {
            begin(rig, 0).commit();

            assertPublished(List.of());
        }
    }

    @Test
    @Rule(2)
    void copiesOfTheWritersAndReceiptsWork() throws Exception {
        try (DataRig rig = new DataRig()) {
            rig.cluster().parallelize(records(0, PARTITIONS * EACH), PARTITIONS).write(sink());

            assertPublished(records(0, PARTITIONS * EACH));
        }
    }

    @Test
    @Rule(3)
    void nothingIsVisibleBeforeTheCommit() throws Exception {
        try (DataRig rig = new DataRig()) {
            Run<?> run = begin(rig, PARTITIONS);
            run.winAll();

            assertPublished(List.of());
            run.write.abort();
        }
    }

    @Test
    @Rule(4)
    void attemptsThatLostLeaveNothing() throws Exception {
        try (DataRig rig = new DataRig()) {
            Run<?> run = begin(rig, PARTITIONS);
            List<Sink.Writer<T, ?>> vanished = new ArrayList<>();
            run.lose(Sink.Writer::finish);
            run.lose(vanished::add);
            run.winAll();
            run.lose(Sink.Writer::finish);
            run.lose(Sink.Writer::abort);
            run.commit();

            assertPublished(records(0, PARTITIONS * EACH));
            vanished.forEach(writer -> ignoringFailure(Sink.Writer::abort, writer));
        }
    }

    @Test
    @Rule(4)
    void attemptThatGoesOnAfterTheCommitChangesNothing() throws Exception {
        try (DataRig rig = new DataRig()) {
            Run<?> run = begin(rig, PARTITIONS);
            run.winAll();
            run.lose(late -> {
                run.commit();
                if (!ignoringFailure(Sink.Writer::finish, late)) {
                    ignoringFailure(Sink.Writer::abort, late);
                }
            });
            rig.attempt(0, PARTITIONS, context -> {
                try {
                    return run.open(context, records(LOSER, EACH)).finish();
                } catch (Exception refusal) {
                    return refusal;
                }
            });

            assertPublished(records(0, PARTITIONS * EACH));
        }
    }

    @Test
    @Rule(5)
    void recordIsTakenAsItIsAtTheCall() throws Exception {
        assumeTrue(change(record(0)), "the records cannot be changed");
        try (DataRig rig = new DataRig()) {
            Run<?> run = begin(rig, 1);
            run.win(0, records(0, EACH), this::change);
            run.commit();

            assertPublished(records(0, EACH));
        }
    }

    @Test
    @Rule(6)
    void abortPublishesNothingAndAllowsAnotherWrite() throws Exception {
        try (DataRig rig = new DataRig()) {
            Run<?> run = begin(rig, PARTITIONS);
            run.lose(Sink.Writer::finish);
            run.write.abort();
        }
        assertAnotherWriteWorks();
    }

    @Test
    @Rule(7)
    void driverThatDiedPublishesNothingAndAllowsAnotherWrite() throws Exception {
        try (DataRig rig = new DataRig()) {
            begin(rig, PARTITIONS).lose(Sink.Writer::finish);
        }
        assertAnotherWriteWorks();
    }

    /** The new cluster numbers its attempts as the earlier one did. */
    private void assertAnotherWriteWorks() throws Exception {
        assertPublished(List.of());
        try (DataRig rig = new DataRig()) {
            Run<?> run = begin(rig, PARTITIONS);
            run.winAll();
            run.commit();
        }
        assertPublished(records(0, PARTITIONS * EACH));
    }

    private List<T> records(int first, int count) {
        return IntStream.range(first, first + count).mapToObj(this::record).toList();
    }

    private void assertPublished(List<T> expected) throws Exception {
        List<T> found = published();
        assertEquals(expected.size(), found.size(), "the number of published records");
        assertTrue(new HashSet<>(found).containsAll(expected), "the published records are not those that were written");
    }

    /** An attempt that is too late may fail, as long as it does no harm. */
    private boolean ignoringFailure(Step<T> step, Sink.Writer<T, ?> writer) {
        try {
            step.take(writer);
            return true;
        } catch (Exception refusal) {
            return false;
        }
    }

    private Run<?> begin(DataRig rig, int partitions) throws Exception {
        return new Run<>(
                rig,
                partitions,
                sink().begin(new Context(partitions, rig.cluster().driver().jobClassLoader())));
    }

    private record Context(int partitions, ClassLoader classLoader) implements Sink.Context {}

    /** What becomes of a writer that has taken its records. */
    private interface Step<T> {
        void take(Sink.Writer<T, ?> writer) throws Exception;
    }

    /** One write, taken step by step. */
    private final class Run<R> {
        final DataRig rig;
        final int partitions;
        final Sink.Write<T, R> write;
        final Sink.Writers<T, R> writers;
        final List<R> winners = new ArrayList<>();

        Run(DataRig rig, int partitions, Sink.Write<T, R> write) {
            this.rig = rig;
            this.partitions = partitions;
            this.write = write;
            this.writers = write.writers();
        }

        Sink.Writer<T, R> open(TaskContext context, List<T> records) throws Exception {
            Sink.Writer<T, R> writer = writers.open(context);
            for (T record : records) {
                writer.write(record);
            }
            return writer;
        }

        void win(int partition, List<T> records) throws Exception {
            win(partition, records, record -> {});
        }

        void win(int partition, List<T> records, Consumer<T> beforeFinish) throws Exception {
            winners.add(rig.attempt(partition, partitions, context -> {
                Sink.Writer<T, R> writer = open(context, records);
                records.forEach(beforeFinish);
                return writer.finish();
            }));
        }

        void winAll() throws Exception {
            for (int partition = 0; partition < partitions; partition++) {
                win(partition, records(partition * EACH, EACH));
            }
        }

        /** Runs an attempt at the first partition whose receipt is never committed. */
        void lose(Step<T> end) throws Exception {
            rig.attempt(0, partitions, context -> {
                end.take(open(context, records(LOSER, EACH)));
                return context;
            });
        }

        void commit() throws Exception {
            write.commit(winners);
        }
    }
}
