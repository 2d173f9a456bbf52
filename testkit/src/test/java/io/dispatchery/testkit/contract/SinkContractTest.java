package io.dispatchery.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Sink;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SinkContractTest {
    private static final Map<String, Store> STORES = new ConcurrentHashMap<>();

    enum Flaw {
        FORGETS_THE_LAST_BATCH(1),
        NEEDS_A_PARTITION(1),
        GIVES_A_RECEIPT_THAT_CANNOT_TRAVEL(2),
        PUBLISHES_AT_FINISH(3),
        PUBLISHES_EVERY_ATTEMPT(4),
        STAGES_BY_PARTITION(4),
        PUBLISHES_LATECOMERS(4),
        KEEPS_THE_CALLERS_OBJECT(5),
        PUBLISHES_AT_ABORT(6),
        STAYS_LOCKED_AFTER_ABORT(6),
        STAYS_LOCKED_AFTER_DEATH(7),
        KEEPS_WHAT_A_DEAD_DRIVER_STAGED(7);

        final int rule;

        Flaw(int rule) {
            this.rule = rule;
        }
    }

    @ParameterizedTest
    @EnumSource
    void flawBreaksItsRule(Flaw flaw) throws Exception {
        assertThat(BrokenRules.of(SinkContract.class, () -> new Suite(flaw), flaw.rule))
                .containsExactly(flaw.rule);
    }

    @Test
    void sinkWithNoFlawPasses() throws Exception {
        assertThat(BrokenRules.of(SinkContract.class, () -> new Suite(null), 0)).isEmpty();
    }

    private static final class Store {
        final Map<Long, List<List<Integer>>> staged = new ConcurrentHashMap<>();
        final List<List<Integer>> published = new CopyOnWriteArrayList<>();
        volatile boolean locked;
    }

    private record Receipt(long key, Object extra) implements Serializable {}

    private static final class Suite extends SinkContract<List<Integer>> {
        final String name = UUID.randomUUID().toString();
        final Store store = new Store();
        final Flaw flaw;

        Suite(Flaw flaw) {
            this.flaw = flaw;
            STORES.put(name, store);
        }

        @Override
        protected List<Integer> record(int number) {
            return new ArrayList<>(List.of(number));
        }

        @Override
        protected boolean change(List<Integer> record) {
            return record.add(0);
        }

        @Override
        protected List<List<Integer>> published() {
            return store.published;
        }

        @Override
        protected Sink<List<Integer>> sink() {
            return context -> {
                boolean locks = flaw == Flaw.STAYS_LOCKED_AFTER_ABORT || flaw == Flaw.STAYS_LOCKED_AFTER_DEATH;
                if ((locks && store.locked) || (flaw == Flaw.NEEDS_A_PARTITION && context.partitions() == 0)) {
                    throw new IllegalStateException("refused");
                }
                store.locked = true;
                if (flaw != Flaw.KEEPS_WHAT_A_DEAD_DRIVER_STAGED) {
                    store.staged.clear();
                }
                return new FlawedWrite(name, flaw);
            };
        }
    }

    private record FlawedWrite(String name, Flaw flaw)
            implements Sink.Write<List<Integer>, Receipt>, Sink.Writers<List<Integer>, Receipt> {
        @Override
        public Sink.Writers<List<Integer>, Receipt> writers() {
            return this;
        }

        @Override
        public void commit(List<Receipt> winners) {
            Store store = STORES.get(name);
            if (flaw == Flaw.PUBLISHES_EVERY_ATTEMPT) {
                store.staged.values().forEach(store.published::addAll);
            } else if (flaw != Flaw.PUBLISHES_AT_FINISH) {
                winners.forEach(winner -> store.published.addAll(store.staged.get(winner.key)));
            }
            store.locked = false;
        }

        @Override
        public void abort() {
            Store store = STORES.get(name);
            if (flaw == Flaw.PUBLISHES_AT_ABORT) {
                store.staged.values().forEach(store.published::addAll);
            }
            store.locked = flaw == Flaw.STAYS_LOCKED_AFTER_ABORT;
        }

        @Override
        public Sink.Writer<List<Integer>, Receipt> open(TaskContext context) {
            Store store = STORES.get(name);
            long key = flaw == Flaw.STAGES_BY_PARTITION ? context.partition() : context.attemptId();
            List<List<Integer>> batch = new ArrayList<>();
            return new Sink.Writer<>() {
                @Override
                public void write(List<Integer> record) {
                    batch.add(flaw == Flaw.KEEPS_THE_CALLERS_OBJECT ? record : List.copyOf(record));
                }

                @Override
                public Receipt finish() {
                    int kept = flaw == Flaw.FORGETS_THE_LAST_BATCH ? batch.size() / 10 * 10 : batch.size();
                    store.staged
                            .computeIfAbsent(key, absent -> new ArrayList<>())
                            .addAll(batch.subList(0, kept));
                    if (flaw == Flaw.PUBLISHES_AT_FINISH || (flaw == Flaw.PUBLISHES_LATECOMERS && !store.locked)) {
                        store.published.addAll(batch);
                    }
                    return new Receipt(
                            key, flaw == Flaw.GIVES_A_RECEIPT_THAT_CANNOT_TRAVEL ? Thread.currentThread() : "");
                }

                @Override
                public void abort() {}
            };
        }
    }
}
