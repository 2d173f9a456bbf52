package io.dispatchery.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Source;
import io.dispatchery.client.io.RecordReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SourceContractTest {
    private static final Map<String, Store> STORES = new ConcurrentHashMap<>();

    enum Flaw {
        DROPS_THE_REMAINDER(1),
        OVERLAPS(1),
        FAILS_WHEN_EMPTY(1),
        FORGETS_ITS_START(2),
        IS_USED_UP(3),
        SHARES_A_CURSOR(4),
        HAS_A_NEGATIVE_SIZE(5),
        PREFERS_A_BLANK_HOST(5),
        IGNORES_CHANGES(6),
        CHECKS_ONLY_THE_SIZE(6),
        CHECKS_ONLY_AT_OPEN(6);

        final int rule;

        Flaw(int rule) {
            this.rule = rule;
        }
    }

    @ParameterizedTest
    @EnumSource
    void flawBreaksItsRule(Flaw flaw) throws Exception {
        assertThat(BrokenRules.of(SourceContract.class, () -> new Suite(flaw), flaw.rule))
                .containsExactly(flaw.rule);
    }

    @Test
    void sourceWithNoFlawPasses() throws Exception {
        assertThat(BrokenRules.of(SourceContract.class, () -> new Suite(null), 0))
                .isEmpty();
    }

    private static final class Store {
        volatile List<Integer> records = List.of();
        final AtomicInteger cursor = new AtomicInteger();
    }

    private static final class Suite extends SourceContract<Integer> {
        final String name = UUID.randomUUID().toString();
        final Store store = new Store();
        final Flaw flaw;

        Suite(Flaw flaw) {
            this.flaw = flaw;
            STORES.put(name, store);
        }

        @Override
        protected Integer record(int number) {
            return number;
        }

        @Override
        protected void store(List<Integer> records) {
            store.records = records;
        }

        @Override
        protected Source<Integer> source() {
            return context -> {
                int count = store.records.size();
                int share = (int) context.splitSize(count);
                if (flaw == Flaw.FAILS_WHEN_EMPTY && count == 0) {
                    throw new IllegalStateException("no first record");
                }
                List<Range> splits = new ArrayList<>();
                for (int from = 0;
                        from < count && !(flaw == Flaw.DROPS_THE_REMAINDER && from + share > count);
                        from += share) {
                    int to = Math.min(count, from + share + (flaw == Flaw.OVERLAPS ? 1 : 0));
                    splits.add(new Range(name, flaw, store.records, from, to));
                }
                return splits;
            };
        }
    }

    private static final class Range implements Source.Split<Integer> {
        private static final long serialVersionUID = 1;

        final String name;
        final Flaw flaw;
        final int version;
        final int count;
        final int from;
        final transient int forgottenFrom;
        final int to;
        final AtomicInteger ownCursor;

        Range(String name, Flaw flaw, List<Integer> listed, int from, int to) {
            this.name = name;
            this.flaw = flaw;
            this.version = listed.hashCode();
            this.count = listed.size();
            this.from = from;
            this.forgottenFrom = from;
            this.to = to;
            this.ownCursor = new AtomicInteger(from);
        }

        @Override
        public RecordReader<Integer> open(TaskContext context) {
            Store store = STORES.get(name);
            List<Integer> records = store.records;
            boolean same = flaw == Flaw.CHECKS_ONLY_THE_SIZE ? records.size() == count : records.hashCode() == version;
            if (!same && flaw != Flaw.IGNORES_CHANGES) {
                throw new IllegalStateException("changed");
            }
            AtomicInteger cursor = flaw == Flaw.SHARES_A_CURSOR
                    ? store.cursor
                    : flaw == Flaw.IS_USED_UP ? ownCursor : new AtomicInteger();
            if (flaw != Flaw.IS_USED_UP) {
                cursor.set(flaw == Flaw.FORGETS_ITS_START ? forgottenFrom : from);
            }
            if (flaw == Flaw.CHECKS_ONLY_AT_OPEN) {
                return () -> cursor.get() < to ? store.records.get(cursor.getAndIncrement()) : null;
            }
            return () -> cursor.get() < Math.min(to, records.size()) ? records.get(cursor.getAndIncrement()) : null;
        }

        @Override
        public long size() {
            return flaw == Flaw.HAS_A_NEGATIVE_SIZE ? from - to : to - from;
        }

        @Override
        public List<String> preferredHosts() {
            return List.of(flaw == Flaw.PREFERS_A_BLANK_HOST ? "" : "localhost");
        }
    }
}
