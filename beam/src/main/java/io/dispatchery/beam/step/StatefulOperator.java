package io.dispatchery.beam.step;

import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Receiver;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.beam.runners.core.InMemoryTimerInternals;
import org.apache.beam.runners.core.TimerInternals;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;

/**
 * Runs a function with state or timers for one key and window at a time: all its elements, then the processing-time timers that
 * those have set, then its event-time timers, and then the window expires.
 */
final class StatefulOperator extends DoFnOperator {
    private final boolean observesExpiration;

    StatefulOperator(DoFnStep step, Attempt attempt, List<Receiver> outputs) {
        super(step, attempt, outputs);
        observesExpiration = DoFnSignatures.signatureForDoFn(step.fn()).onWindowExpiration() != null;
    }

    @Override
    public void process(WindowedValue<Object> group) throws Exception {
        KV<?, ?> pair = (KV<?, ?>) group.getValue();
        Object key = pair.getKey();
        BoundedWindow window = group.getWindows().iterator().next();
        InMemoryTimerInternals timers = beginKey(key);
        for (Object value : (Iterable<?>) pair.getValue()) {
            attempt.context().checkKilled();
            WindowedValue<?> element = (WindowedValue<?>) value;
            runner.processElement(WindowedValues.of(
                    KV.of(key, element.getValue()), element.getTimestamp(), window, element.getPaneInfo()));
        }
        fireProcessingTimers(timers, key, window);
        timers.advanceInputWatermark(BoundedWindow.TIMESTAMP_MAX_VALUE);
        for (var timer = timers.removeNextEventTimer(); timer != null; timer = timers.removeNextEventTimer()) {
            fire(timer, key, window);
        }
        if (observesExpiration) {
            runner.onWindowExpiration(window, window.maxTimestamp(), key);
        }
    }

    /** Each timer fires once and without a wait, since one that keeps setting itself again would never let the window end. */
    private void fireProcessingTimers(InMemoryTimerInternals timers, Object key, BoundedWindow window)
            throws Exception {
        Set<String> fired = new HashSet<>();
        for (var timer = nextProcessingTimer(timers); timer != null; timer = nextProcessingTimer(timers)) {
            if (fired.add(timer.getTimerFamilyId() + "/" + timer.getTimerId())) {
                fire(timer, key, window);
            }
        }
    }

    private void fire(TimerInternals.TimerData timer, Object key, BoundedWindow window) {
        attempt.context().checkKilled();
        runner.onTimer(
                timer.getTimerId(),
                timer.getTimerFamilyId(),
                key,
                window,
                timer.getTimestamp(),
                timer.getOutputTimestamp(),
                timer.getDomain(),
                timer.causedByDrain());
    }
}
