package io.dispatchery.beam.step;

import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Receiver;
import java.util.List;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.apache.beam.runners.core.InMemoryBundleFinalizer;
import org.apache.beam.runners.core.InMemoryTimerInternals;
import org.apache.beam.runners.core.KeyedWorkItems;
import org.apache.beam.runners.core.OutputAndTimeBoundedSplittableProcessElementInvoker;
import org.apache.beam.runners.core.SplittableParDoViaKeyedWorkItems;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.WindowedValue;
import org.joda.time.Duration;
import org.joda.time.Instant;

/** Runs each restriction of a splittable function to its end, and resumes it as often as it asks. */
final class SplittableOperator extends DoFnOperator {
    private static final byte[] KEY = {};
    private static final Duration NEVER = Duration.standardDays(10_000);

    /** Beam's invoker schedules a checkpoint with it, which never comes due. */
    private final ScheduledThreadPoolExecutor checkpoints = new ScheduledThreadPoolExecutor(
            1, work -> DaemonThreads.create("dispatchery-beam-checkpoints", null, work));

    @SuppressWarnings("unchecked") // The translator gives such a step no other function.
    SplittableOperator(DoFnStep step, Attempt attempt, List<Receiver> outputs) {
        super(step, attempt, outputs);
        checkpoints.setRemoveOnCancelPolicy(true);
        var fn = (SplittableParDoViaKeyedWorkItems.ProcessFn<Object, Object, Object, Object, Object>)
                (DoFn<?, ?>) step.fn();
        fn.setStateInternalsFactory(key -> stateInternals());
        fn.setTimerInternalsFactory(key -> timerInternals());
        fn.setSideInputReader(sideInputs);
        fn.setProcessElementInvoker(new OutputAndTimeBoundedSplittableProcessElementInvoker<>(
                fn.getFn(),
                attempt.options(),
                receiver,
                mainTag,
                sideInputs,
                checkpoints,
                Integer.MAX_VALUE,
                NEVER,
                this::bundleFinalizer));
    }

    @Override
    public void process(WindowedValue<Object> restriction) throws Exception {
        InMemoryTimerInternals timers = beginKey(KEY);
        // The timers' clock stands still while the function runs, so the distance to a timer is the delay that was
        // asked for.
        Instant before = timers.currentProcessingTime();
        runner.processElement(restriction.withValue(KeyedWorkItems.elementsWorkItem(KEY, List.of(restriction))));
        for (var resumption = nextProcessingTimer(timers);
                resumption != null;
                resumption = nextProcessingTimer(timers)) {
            finalizeSoFar();
            attempt.context().checkKilled();
            Thread.sleep(Math.max(0, resumption.getTimestamp().getMillis() - before.getMillis()));
            before = timers.currentProcessingTime();
            runner.processElement(restriction.withValue(KeyedWorkItems.timersWorkItem(KEY, List.of(resumption))));
        }
    }

    /** The function may be waiting for its callbacks, so its bundle ends here if it has any. */
    private void finalizeSoFar() throws Exception {
        List<InMemoryBundleFinalizer.Finalization> requests = takeFinalizations();
        if (!requests.isEmpty()) {
            runner.finishBundle();
            finalizeBundle(requests);
            runner.startBundle();
        }
    }

    @Override
    public void close() throws Exception {
        checkpoints.shutdownNow();
        super.close();
    }
}
