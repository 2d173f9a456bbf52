package io.dispatchery.testkit.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Source;
import io.dispatchery.client.io.RecordReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The rules of {@link Source}. Extend it, and say how records get into the store that the source reads.
 *
 * @param <T> the records, which are compared with {@code equals}
 */
public abstract class SourceContract<T> extends Contract {
    private static final int COUNT = 60;
    private static final int FEW_SPLITS = 3;

    protected SourceContract() {
        super(Source.class);
    }

    /** A record for each number from zero up. They differ, and a store that sorts must keep the order of their numbers. */
    protected abstract T record(int number);

    /** Puts these records in the store, in place of all that it holds. */
    protected abstract void store(List<T> records) throws Exception;

    /** A source that reads the store. */
    protected abstract Source<T> source() throws Exception;

    @Test
    @Rule(1)
    void splitsOfAnySizeHoldEveryRecordOnce() throws Exception {
        try (DataRig rig = new DataRig()) {
            for (int count : new int[] {0, 1, COUNT}) {
                store(records(0, count));
                for (int shares : new int[] {1, 2, 7, COUNT, 5 * COUNT}) {
                    assertEquals(
                            records(0, count),
                            read(rig, list(rig, shares)),
                            count + " records in " + shares + " shares");
                }
            }
        }
    }

    @Test
    @Rule(2)
    void copiesOfTheSplitsGiveTheRecords() throws Exception {
        try (DataRig rig = new DataRig()) {
            store(records(0, COUNT));

            assertEquals(
                    records(0, COUNT),
                    read(rig, list(rig, FEW_SPLITS).stream().map(rig::copy).toList()));
            assertEquals(
                    records(0, COUNT), rig.cluster().read(source(), FEW_SPLITS).collect());
        }
    }

    @Test
    @Rule(3)
    void splitsCanBeReadAgain() throws Exception {
        try (DataRig rig = new DataRig()) {
            store(records(0, COUNT));
            List<Source.Split<T>> splits = list(rig, FEW_SPLITS);
            for (Source.Split<T> split : splits) {
                rig.attempt(0, 1, context -> {
                    try (RecordReader<T> reader = split.open(context)) {
                        return reader.read() != null;
                    }
                });
            }

            assertEquals(records(0, COUNT), read(rig, splits), "after readers that were closed half way");
            assertEquals(records(0, COUNT), read(rig, splits), "after readers that came to the end");
        }
    }

    @Test
    @Rule(4)
    void readersThatAreOpenAtOnceDoNotMix() throws Exception {
        try (DataRig rig = new DataRig()) {
            store(records(0, COUNT));
            List<Source.Split<T>> twice = new ArrayList<>(list(rig, FEW_SPLITS));
            twice.addAll(List.copyOf(twice));
            List<T> expected = new ArrayList<>(records(0, COUNT));
            expected.addAll(records(0, COUNT));

            assertEquals(expected, rig.attempt(0, 1, context -> readInTurns(twice, context)));
        }
    }

    @Test
    @Rule(5)
    void sizesAndHostsAreValid() throws Exception {
        try (DataRig rig = new DataRig()) {
            store(records(0, COUNT));

            for (Source.Split<T> split : list(rig, FEW_SPLITS)) {
                assertTrue(split.size() >= Source.Split.UNKNOWN_SIZE, "a split has the size " + split.size());
                split.preferredHosts().forEach(host -> assertFalse(host.isBlank(), "a host is blank"));
            }
        }
    }

    @Test
    @Rule(6)
    void dataThatChangesGivesTheListedVersionOrFails() throws Exception {
        try (DataRig rig = new DataRig()) {
            List<T> listed = records(100, COUNT);
            for (List<T> next : List.of(records(200, COUNT), records(100, 2 * COUNT), records(100, COUNT / 2))) {
                store(listed);
                List<Source.Split<T>> splits = list(rig, FEW_SPLITS);
                assertEquals(listed, read(rig, splits));
                store(next);
                List<T> found;
                try {
                    found = read(rig, splits);
                } catch (Exception refusal) {
                    continue;
                }
                assertEquals(listed, found, "after the store was given " + next.size() + " records");
            }
        }
    }

    @Test
    @Rule(6)
    void dataThatChangesUnderAnOpenReaderGivesTheListedVersionOrFails() throws Exception {
        try (DataRig rig = new DataRig()) {
            store(records(100, COUNT));
            Source.Split<T> split = list(rig, 1).get(0);
            List<T> listed = read(rig, List.of(split));

            List<T> found = rig.attempt(0, 1, context -> {
                List<T> records = new ArrayList<>();
                boolean changed = false;
                try (RecordReader<T> reader = split.open(context)) {
                    for (T next = reader.read(); next != null && records.size() <= COUNT; next = reader.read()) {
                        records.add(next);
                        if (!changed) {
                            store(records(200, COUNT));
                            changed = true;
                        }
                    }
                } catch (Exception failure) {
                    if (!changed) {
                        throw failure;
                    }
                    return listed;
                }
                return records;
            });

            assertEquals(listed, found, "after the store was changed while a reader was open");
        }
    }

    private List<T> records(int first, int count) {
        return IntStream.range(first, first + count).mapToObj(this::record).toList();
    }

    /** The splits that the source makes when the cluster asks for this many equal shares. */
    private List<Source.Split<T>> list(DataRig rig, int shares) throws Exception {
        Source<T> source = source();
        List<Source.Split<T>> splits = new ArrayList<>();
        Source<T> listing = context -> {
            splits.addAll(source.splits(context));
            return List.of();
        };
        rig.cluster().read(listing, shares);
        return splits;
    }

    private List<T> read(DataRig rig, List<Source.Split<T>> splits) throws Exception {
        return rig.attempt(0, 1, context -> {
            List<T> records = new ArrayList<>();
            for (Source.Split<T> split : splits) {
                records.addAll(readInTurns(List.of(split), context));
            }
            return records;
        });
    }

    /** Opens all the splits, takes one record from each in turn, and returns the records in the order of the splits. */
    private List<T> readInTurns(List<Source.Split<T>> splits, TaskContext context) throws Exception {
        List<RecordReader<T>> readers = new ArrayList<>();
        List<List<T>> records = new ArrayList<>();
        Set<Integer> ended = new HashSet<>();
        try {
            for (Source.Split<T> split : splits) {
                readers.add(split.open(context));
                records.add(new ArrayList<>());
            }
            for (int turn = 0; ended.size() < readers.size(); turn++) {
                int index = turn % readers.size();
                T record = ended.contains(index) ? null : readers.get(index).read();
                if (record == null) {
                    ended.add(index);
                } else {
                    records.get(index).add(record);
                    assertTrue(records.get(index).size() <= 10 * COUNT, "a reader does not end");
                }
            }
        } finally {
            for (RecordReader<T> reader : readers) {
                reader.close();
            }
        }
        return records.stream().flatMap(List::stream).toList();
    }
}
