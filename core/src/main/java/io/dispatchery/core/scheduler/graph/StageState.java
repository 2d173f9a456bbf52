package io.dispatchery.core.scheduler.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A stage that a lease or a later stage refers to. Ids rise from producers to consumers. */
public final class StageState implements Comparable<StageState> {
    private final long id;
    private final Stage spec;
    private final Code code;
    private final List<Edge> inputs;
    private final @Nullable RangeIndex<Edge> oneToOneInputs;
    private final Ledger ledger;
    private final AttemptCounts attemptCounts;
    private @Nullable Set<Edge> consumers;
    private @Nullable Set<ExecutorState> copiers;
    private int leases;
    private boolean sealed;

    StageState(long id, Stage spec, Code code, List<StageState> producers, boolean sharedStore) {
        this.id = id;
        this.spec = spec;
        this.code = code;
        this.ledger = new Ledger(id, spec.partitions(), spec.isValue(), sharedStore);
        this.attemptCounts = new AttemptCounts(spec.partitions());
        this.inputs = producers.isEmpty() ? List.of() : new ArrayList<>(producers.size());
        List<RangeIndex.Entry<Edge>> oneToOne = new ArrayList<>();
        for (int index = 0; index < producers.size(); index++) {
            Edge edge = new Edge(producers.get(index), this, index);
            inputs.add(edge);
            edge.producer.addConsumer(edge);
            if (edge.isOneToOne()) {
                oneToOne.add(new RangeIndex.Entry<>(edge.offset(), edge.end(), edge));
            }
        }
        this.oneToOneInputs = oneToOne.isEmpty() ? null : new RangeIndex<>(oneToOne);
    }

    public long id() {
        return id;
    }

    public Stage spec() {
        return spec;
    }

    public Code code() {
        return code;
    }

    public Ledger ledger() {
        return ledger;
    }

    public AttemptCounts attemptCounts() {
        return attemptCounts;
    }

    public int partitions() {
        return spec.partitions();
    }

    public boolean isGang() {
        return spec.needs().gang();
    }

    /** Whether its attempts need one slot and nothing else, so that they can wait in an executor's queue. */
    public boolean isQueueable() {
        Needs needs = spec.needs();
        return needs.cores() == 1 && needs.resources().isEmpty() && !needs.gang() && !spec.isResident();
    }

    public boolean hasOneToOneInputs() {
        return oneToOneInputs != null;
    }

    /** The edges from the stages that it reads, in the order of their indexes. */
    public List<Edge> inputs() {
        return inputs;
    }

    /** The one-to-one edges that this partition reads. */
    public List<Edge> oneToOneInputsOf(int partition) {
        return oneToOneInputs == null ? List.of() : oneToOneInputs.at(partition);
    }

    /** The first later partition that reads other one-to-one edges than this one. */
    public int endOfSameInputs(int partition) {
        return oneToOneInputs == null ? partitions() : Math.min(partitions(), oneToOneInputs.nextChange(partition));
    }

    /** The edges to the stages that read it. */
    public Set<Edge> consumers() {
        return consumers == null ? Set.of() : consumers;
    }

    private void addConsumer(Edge edge) {
        if (consumers == null) {
            consumers = new LinkedHashSet<>(2);
        }
        consumers.add(edge);
    }

    /** Takes the stage out of its producers' consumers. */
    void detach() {
        for (int i = 0; i < inputs.size(); i++) {
            requireNonNull(inputs.get(i).producer.consumers).remove(inputs.get(i));
        }
    }

    /** Whether its outputs must come out as they did, since results that were made from them have been handed out. */
    public boolean isSealed() {
        return sealed;
    }

    void seal() {
        sealed = true;
    }

    /** The executor is about to read this value's block, and will keep a copy. */
    public void addCopier(ExecutorState executor) {
        copiers = copiers == null ? new LinkedHashSet<>(2) : copiers;
        if (copiers.add(executor)) {
            copiers.removeIf(copier -> copier.life() == ExecutorState.Life.GONE);
        }
    }

    public boolean isCopiedBy(ExecutorState executor) {
        return copiers != null && copiers.contains(executor);
    }

    /** Returns the executors that may have a copy of its block, and forgets them. */
    Set<ExecutorState> takeCopiers() {
        Set<ExecutorState> taken = copiers == null ? Set.of() : copiers;
        copiers = null;
        return taken;
    }

    boolean isLeased() {
        return leases > 0;
    }

    void addLeases(int count) {
        leases += count;
    }

    /** The stage as listeners see it. */
    public StageInfo describe() {
        List<Long> producers = inputs.stream().map(edge -> edge.producer.id).toList();
        return new StageInfo(
                id,
                spec.name(),
                spec.kind(),
                partitions(),
                producers,
                spec.needs().cores());
    }

    @Override
    public int compareTo(StageState other) {
        return Long.compare(id, other.id);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    /** Stages that are made together are used together, and so lie together in large tables. */
    @Override
    public int hashCode() {
        return (int) id;
    }

    @Override
    public String toString() {
        return spec.toString();
    }

    /** One input of a stage. */
    public static final class Edge {
        private final StageState producer;
        private final StageState consumer;
        private final int index;
        private final Stage.Input spec;

        private Edge(StageState producer, StageState consumer, int index) {
            this.producer = producer;
            this.consumer = consumer;
            this.index = index;
            this.spec = consumer.spec.inputs().get(index);
        }

        public StageState producer() {
            return producer;
        }

        public StageState consumer() {
            return consumer;
        }

        /** Its position among the consumer's inputs. */
        public int index() {
            return index;
        }

        /** Whether the consumer's partition {@code offset() + p} reads only the producer's partition {@code p}. */
        public boolean isOneToOne() {
            return spec.oneToOne();
        }

        public int offset() {
            return spec.offset();
        }

        /** The first partition of the consumer that lies beyond a one-to-one input. */
        public int end() {
            return spec.offset() + producer.partitions();
        }

        /**
         * Whether each partition of the consumer waits for the whole producer. That is so for a shuffle, and on either
         * side of a gang, whose members run together.
         */
        public boolean isBarrier() {
            return !spec.oneToOne() || producer.isGang() || consumer.isGang();
        }
    }
}
