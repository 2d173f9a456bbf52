package io.dispatchery.beam.step;

import static java.util.Objects.requireNonNull;

import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Operator;
import io.dispatchery.beam.task.Receiver;
import io.dispatchery.beam.view.SideInputs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.core.DoFnRunner;
import org.apache.beam.runners.core.DoFnRunners;
import org.apache.beam.runners.core.InMemoryBundleFinalizer;
import org.apache.beam.runners.core.InMemoryStateInternals;
import org.apache.beam.runners.core.InMemoryTimerInternals;
import org.apache.beam.runners.core.StateInternals;
import org.apache.beam.runners.core.StepContext;
import org.apache.beam.runners.core.TimerInternals;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnInvoker;
import org.apache.beam.sdk.transforms.reflect.DoFnInvokers;
import org.apache.beam.sdk.util.WindowedValueMultiReceiver;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.WindowedValue;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Takes a {@link DoFn} from its setup through one bundle to its teardown. */
class DoFnOperator implements Operator, StepContext {
    final Attempt attempt;
    final SideInputs sideInputs;
    final WindowedValueMultiReceiver receiver;
    final TupleTag<Object> mainTag;
    final DoFnRunner<Object, Object> runner;

    private final InMemoryBundleFinalizer finalizer = new InMemoryBundleFinalizer();
    private @Nullable DoFnInvoker<Object, Object> setUp;
    private @Nullable StateInternals state;
    private @Nullable InMemoryTimerInternals timers;

    @SuppressWarnings("unchecked") // Elements are passed on whatever their type.
    DoFnOperator(DoFnStep step, Attempt attempt, List<Receiver> outputs) {
        this.attempt = attempt;
        sideInputs = new SideInputs(step.sideInputs(), attempt);
        receiver = new TaggedOutputs(step.tags(), outputs);
        mainTag = (TupleTag<Object>) step.tags().get(0);
        runner = DoFnRunners.simpleRunner(
                attempt.options(),
                step.fn(),
                sideInputs,
                receiver,
                mainTag,
                step.tags().subList(1, step.tags().size()),
                this,
                step.inputCoder(),
                step.outputCoders(),
                step.windowing(),
                step.schemas(),
                step.namedViews());
    }

    @Override
    public void start() {
        setUp = DoFnInvokers.tryInvokeSetupFor(runner.getFn(), attempt.options());
        runner.startBundle();
    }

    @Override
    public void process(WindowedValue<Object> element) throws Exception {
        runner.processElement(element);
    }

    @Override
    public void finish() {
        runner.finishBundle();
        List<InMemoryBundleFinalizer.Finalization> requests = takeFinalizations();
        attempt.afterOutput(() -> finalizeBundle(requests));
    }

    @Override
    public void close() throws Exception {
        if (setUp != null) {
            setUp.invokeTeardown();
        }
    }

    final List<InMemoryBundleFinalizer.Finalization> takeFinalizations() {
        return finalizer.getAndClearFinalizations();
    }

    static void finalizeBundle(List<InMemoryBundleFinalizer.Finalization> requests) throws Exception {
        for (InMemoryBundleFinalizer.Finalization request : requests) {
            if (!request.getExpiryTime().isBeforeNow()) {
                request.getCallback().onBundleSuccess();
            }
        }
    }

    /** Starts afresh with no state and no timers. */
    final InMemoryTimerInternals beginKey(@Nullable Object key) throws Exception {
        state = InMemoryStateInternals.forKey(key);
        timers = new InMemoryTimerInternals();
        Instant now = Instant.now();
        timers.advanceProcessingTime(now);
        timers.advanceSynchronizedProcessingTime(now);
        return timers;
    }

    /** Removes the first processing-time timer, and moves the timers' clock past it. */
    static TimerInternals.@Nullable TimerData nextProcessingTimer(InMemoryTimerInternals timers) throws Exception {
        Instant due = timers.getNextTimer(TimeDomain.PROCESSING_TIME);
        if (due != null && !timers.currentProcessingTime().isAfter(due)) {
            timers.advanceProcessingTime(Instant.ofEpochMilli(due.getMillis() + 1));
        }
        return timers.removeNextProcessingTimer();
    }

    @Override
    public final StateInternals stateInternals() {
        return requireNonNull(state);
    }

    @Override
    public final TimerInternals timerInternals() {
        return requireNonNull(timers);
    }

    @Override
    public final DoFn.BundleFinalizer bundleFinalizer() {
        return finalizer;
    }

    private static final class TaggedOutputs implements WindowedValueMultiReceiver {
        private final TupleTag<?> mainTag;
        private final Receiver main;
        private final Map<TupleTag<?>, Receiver> all = new HashMap<>();

        TaggedOutputs(List<TupleTag<?>> tags, List<Receiver> outputs) {
            mainTag = tags.get(0);
            main = outputs.get(0);
            for (int i = 0; i < tags.size(); i++) {
                all.put(tags.get(i), outputs.get(i));
            }
        }

        @Override
        @SuppressWarnings({"unchecked", "ReferenceEquality"}) // The same object is only the quick way to an equal tag.
        public <T> void output(TupleTag<T> tag, WindowedValue<T> element) {
            Receiver output = tag == mainTag ? main : all.get(tag);
            if (output == null) {
                throw new IllegalArgumentException(
                        "the tag " + tag + " is no output of this transform; name it in withOutputTags");
            }
            output.accept((WindowedValue<Object>) element);
        }
    }
}
