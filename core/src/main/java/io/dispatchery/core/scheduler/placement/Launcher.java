package io.dispatchery.core.scheduler.placement;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.protocol.GangHost;
import io.dispatchery.core.protocol.Pacing;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.attempt.Launch;
import io.dispatchery.core.scheduler.attempt.LaunchContents;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.outbox.Events;
import io.dispatchery.core.scheduler.plan.StageWork;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries out placement's choices: gathers what a launch carries, launches it, and marks its partitions as running. */
final class Launcher {
    private final Attempts attempts;
    private final WaitQueues queues;

    private final Events events;

    Launcher(Attempts attempts, WaitQueues queues, Events events) {
        this.attempts = attempts;
        this.queues = queues;

        this.events = events;
    }

    /** Launches one partition. With {@code isolated}, the caller is about to isolate the executor. */
    void launchOne(StageWork work, int partition, ExecutorState executor, boolean isolated) {
        launch(work, partition, 1, executor, false, isolated, List.of());
    }

    /** Fills the executors with a gang's members, in order and with nothing in between, so that their ids are consecutive. */
    void launchGang(StageWork gang, List<ExecutorState> executors, boolean isolated) {
        List<GangHost> hosts = new ArrayList<>();
        int left = gang.stage().partitions();
        for (ExecutorState executor : executors) {
            int members =
                    Math.min(left, executor.slots().room(gang.stage().spec().needs()));
            ExecutorInfo info = executor.info();
            hosts.add(new GangHost(info.id(), info.host(), info.address(), members));
            left -= members;
        }
        int partition = 0;
        for (int index = 0; index < hosts.size(); index++) {
            for (int member = 0; member < hosts.get(index).members(); member++) {
                launch(gang, partition++, 1, executors.get(index), false, isolated, member == 0 ? hosts : List.of());
            }
        }
    }

    /**
     * Launches up to this many unconstrained partitions as one range, those that prefer the executor first.
     *
     * @param wholeShare whether that many are all that the executor is meant to get of the stage
     */
    void launchRange(StageWork work, int most, ExecutorState executor, boolean wholeShare) {
        int count = work.partitions().runLength(executor, most);
        launch(work, work.partitions().next(executor), count, executor, wholeShare && count == most, false, List.of());
    }

    private void launch(
            StageWork work,
            int from,
            int most,
            ExecutorState executor,
            boolean last,
            boolean isolated,
            List<GangHost> gang) {
        StageState stage = work.stage();
        byte[] payload;
        List<byte[]> arguments;
        try {
            payload =
                    attempts.isDefinedOn(executor, stage) ? null : stage.spec().payload();
            arguments = arguments(
                    stage.spec(),
                    from,
                    most,
                    Pacing.QUEUE_BYTES - attempts.on(executor).bytes());
        } catch (RuntimeException | OutOfMemoryError e) {
            throw new UnsendableStageException(stage, e);
        }
        int count = arguments.isEmpty() ? most : arguments.size();
        checkSize(stage, executor, payload, arguments);
        AttemptInfo.Purpose purpose = purpose(work, from);
        work.announceStart(events);
        work.partitions().launched(from, from + count);
        boolean noMore = (last && count == most)
                || work.partitions().needed() == work.partitions().running();
        attempts.launch(
                new Launch(
                        work.owner(), stage, executor, from, count, purpose, expectedNanos(work, executor), isolated),
                new LaunchContents(
                        payload,
                        arguments,
                        gang,
                        work.isAskedForResults() || stage.spec().isValue(),
                        noMore));
        queues.update(executor);
    }

    /** A message is on an executor's heap twice while it is decoded, and one that does not fit would kill it. */
    private static void checkSize(
            StageState stage, ExecutorState executor, byte @Nullable [] payload, List<byte[]> arguments) {
        // Only the last argument of a launch can be large.
        long argument = arguments.isEmpty() ? 0 : arguments.get(arguments.size() - 1).length;
        long bytes = argument + (payload == null ? 0 : payload.length);
        long heap = executor.info().memoryBytes();
        if (bytes > heap / 3 && heap > 0 && !executor.isEmbedded()) {
            throw new UnsendableStageException("a task of " + stage + " comes with " + (bytes >> 20)
                    + " MiB of functions and records, which is more than a third of the heap of " + executor + " ("
                    + (heap >> 20)
                    + " MiB); use more partitions, broadcast what its functions hold, or raise the setting"
                    + " executor.memory");
        }
    }

    /** The arguments of as many of these partitions as it takes to fill the room, and of one at least. */
    private static List<byte[]> arguments(Stage spec, int from, int most, long roomInBytes) {
        if (!spec.hasArguments()) {
            return List.of();
        }
        List<byte[]> arguments = new ArrayList<>();
        long left = roomInBytes;
        do {
            byte[] argument = spec.argument(from + arguments.size());
            arguments.add(argument);
            left -= argument.length;
        } while (arguments.size() < most && left > 0);
        return arguments;
    }

    private static AttemptInfo.Purpose purpose(StageWork work, int partition) {
        if (work.partitions().isRunning(partition)) {
            return AttemptInfo.Purpose.SPECULATION;
        }
        if (work.stage().attemptCounts().of(partition) == 0) {
            return AttemptInfo.Purpose.FIRST;
        }
        return work.partitions().isRetry(partition) ? AttemptInfo.Purpose.RETRY : AttemptInfo.Purpose.RECOMPUTATION;
    }

    /** An attempt that is long, or of unknown length, fills the whole queue of each slot that it takes. */
    private static long expectedNanos(StageWork work, ExecutorState executor) {
        long expected = work.runTime().expectedNanos();
        long whole = executor.pacing().queueNanos();
        long each = expected == 0 ? whole : Math.min(expected, whole);
        return each * work.stage().spec().needs().cores();
    }
}
