package io.dispatchery.testkit.simulator;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobResult.StageUpdates;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks that a job's answer is what one run of each of its tasks, one after another, could have given. */
final class Answers {
    private final Map<Long, Output> computed = new HashMap<>();

    /** The tasks that have had a run with neither a block nor an accumulator update. */
    private final Set<Task> traceless = new HashSet<>();

    /** The host's tally: the latest updates that it has acknowledged, by stage id. */
    private final Map<Long, StageUpdates> tally = new HashMap<>();

    /** A stage that was forgotten and is used again has a new id. */
    private final Map<Stage, Long> stageIds = new HashMap<>();

    private final Set<Long> reportedForGood = new HashSet<>();

    /** The values that sealing jobs have handed out, or were made from, by stage id and partition. */
    private final Map<List<Long>, Long> sealed = new HashMap<>();

    void computed(Output output) {
        computed.put(output.value(), output);
        if (output.isEmpty() && !output.counts()) {
            traceless.add(output.task());
        }
    }

    void started(Stage stage, long stageId) {
        stageIds.put(stage, stageId);
    }

    /** The host counts these updates, in place of earlier editions. */
    void count(List<StageUpdates> stages) {
        for (StageUpdates stage : stages) {
            tally.merge(stage.stageId(), stage, (old, next) -> next.edition() > old.edition() ? next : old);
        }
    }

    void check(JobSpec job, JobResult result) {
        Referee.check(result.results().size() == job.partitions(), "a job has the wrong number of results");
        Trace trace = new Trace(job.isSealing());
        for (StageUpdates stage : result.updates()) {
            Referee.check(!reportedForGood.contains(stage.stageId()), "updates that were final came again");
            if (!stage.lasting()) {
                reportedForGood.add(stage.stageId());
            }
            Referee.check(trace.updates.put(stage.stage(), byPartition(stage)) == null, "a stage was reported twice");
        }
        for (int partition = 0; partition < job.partitions(); partition++) {
            trace.follow(outputOf(result.results().get(partition)), job.last(), partition);
        }
    }

    private Map<Integer, Output> byPartition(@Nullable StageUpdates stage) {
        Map<Integer, Output> outputs = new HashMap<>();
        for (JobResult.Update update : stage == null ? List.<JobResult.Update>of() : stage.updates()) {
            Output output = outputOf(update.value());
            Referee.check(outputs.put(output.partition(), output) == null, "a partition added to an accumulator twice");
        }
        return outputs;
    }

    Output outputOf(byte[] value) {
        return requireNonNull(computed.get(ByteBuffer.wrap(value).getLong()), "a value that no task computed");
    }

    /** Follows one answer back to the sources. Each task on the way must have had one value, and counted once. */
    private final class Trace {
        private final Map<Task, Long> values = new HashMap<>();

        /** What the host has of each stage once it has counted this answer. */
        private final Map<Stage, Map<Integer, Output>> updates = new HashMap<>();

        private final boolean sealing;

        Trace(boolean sealing) {
            this.sealing = sealing;
        }

        /** Readers cannot tell two runs apart that wrote nothing, unless they are of a value. */
        private void checkSeal(Output output, Stage stage) {
            List<Long> place = List.of(requireNonNull(stageIds.get(stage)), (long) output.partition());
            long seen = stage.isValue() ? output.value() : output.isNothing() ? 0 : output.checksum();
            Long before = sealing ? sealed.putIfAbsent(place, seen) : sealed.get(place);
            Referee.check(before == null || before == seen, "a sealed output has changed");
        }

        void follow(Output output, Stage stage, int partition) {
            Referee.check(
                    output.program().stage() == stage && output.partition() == partition,
                    "an output is in the wrong place");
            Long before = values.putIfAbsent(output.task(), output.value());
            if (before != null) {
                Referee.check(before == output.value(), "an answer mixes two different runs of one task");
                return;
            }
            checkSeal(output, stage);
            Output counted = updates.computeIfAbsent(stage, absent -> byPartition(tally.get(stageIds.get(stage))))
                    .get(partition);
            if (!output.isNothing()) {
                Referee.check(
                        counted == null ? !output.counts() : counted.value() == output.value(),
                        "an accumulator lacks the update of a winner");
                followInputs(output);
            } else if (counted != null) {
                Referee.check(counted.isEmpty(), "an output was read as empty, and counted with a block");
                followInputs(counted);
            } else {
                Referee.check(traceless.contains(output.task()), "an output was read as empty, and never was");
            }
        }

        private void followInputs(Output output) {
            Iterator<Output> inputs = output.inputs().iterator();
            for (Stage.Input input : output.program().stage().inputs()) {
                Program.producers(input, output.partition())
                        .forEach(producer -> follow(inputs.next(), input.stage(), producer));
            }
        }
    }
}
