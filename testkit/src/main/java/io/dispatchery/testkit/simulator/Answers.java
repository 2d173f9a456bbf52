package io.dispatchery.testkit.simulator;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;

/** Checks that a job's answer is what one run of each of its tasks, one after another, could have given. */
final class Answers {
    private final Map<Long, Output> computed = new HashMap<>();

    void computed(Output output) {
        computed.put(output.value(), output);
    }

    void check(JobSpec job, JobResult result) {
        Referee.check(result.results().size() == job.partitions(), "a job has the wrong number of results");
        Map<Stage, Map<Integer, Output>> used = new HashMap<>();
        for (int partition = 0; partition < job.partitions(); partition++) {
            trace(outputOf(result.results().get(partition)), job.last(), partition, used);
        }
        Set<Long> counted = new HashSet<>();
        for (JobResult.StageUpdates stage : result.updates()) {
            Set<Integer> partitions = new HashSet<>();
            for (JobResult.Update update : stage.updates()) {
                Output output = outputOf(update.value());
                Referee.check(partitions.add(output.partition()), "a partition added to an accumulator twice");
                counted.add(output.value());
            }
        }
        for (Map<Integer, Output> stage : used.values()) {
            for (Output output : stage.values()) {
                Referee.check(
                        counted.contains(output.value()) == output.program().counts(),
                        "an accumulator lacks the update of a winner");
            }
        }
    }

    /** Follows an output back to the sources. Each partition on the way must have had one value only. */
    private static void trace(Output output, Stage stage, int partition, Map<Stage, Map<Integer, Output>> used) {
        Referee.check(
                output.program().stage() == stage && output.partition() == partition,
                "an output is in the wrong place");
        Output before = used.computeIfAbsent(stage, absent -> new HashMap<>()).putIfAbsent(partition, output);
        if (before != null) {
            Referee.check(before.value() == output.value(), "an answer mixes two different runs of one task");
            return;
        }
        Iterator<Output> inputs = output.inputs().iterator();
        for (Stage.Input input : stage.inputs()) {
            Program.producers(input, partition)
                    .forEach(producer -> trace(inputs.next(), input.stage(), producer, used));
        }
    }

    private Output outputOf(byte[] value) {
        return requireNonNull(computed.get(ByteBuffer.wrap(value).getLong()), "a value that no task computed");
    }
}
