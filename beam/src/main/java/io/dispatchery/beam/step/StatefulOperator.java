package io.dispatchery.beam.step;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Receiver;
import java.util.List;
import org.apache.beam.runners.core.InMemoryTimerInternals;
import org.apache.beam.runners.core.TimerInternals;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;

/**
 * Runs a function with state or timers for one key and window at a time: all its elements, then its timers until none is left, and
 * then the window expires. Processing-time timers go first, and do not wait.
 */
final class StatefulOperator extends DoFnOperator {
    /** A key may have this many processing-time timers, and ten more for each element. A heartbeat would never end. */
    private static final int MOST_FIRINGS = 10_000;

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
        List<?> elements = (List<?>) pair.getValue();
        for (Object value : elements) {
            attempt.context().checkKilled();
            WindowedValue<?> element = (WindowedValue<?>) value;
            runner.processElement(WindowedValues.of(
                    KV.of(key, element.getValue()), element.getTimestamp(), window, element.getPaneInfo()));
        }
        fireTimers(timers, key, window, MOST_FIRINGS + 10L * elements.size());
        if (observesExpiration) {
            runner.onWindowExpiration(window, window.maxTimestamp(), key);
        }
    }

    private void fireTimers(InMemoryTimerInternals timers, Object key, BoundedWindow window, long mostFirings)
            throws Exception {
        long firings = 0;
        while (timers.hasPendingTimers()) {
            TimerInternals.TimerData timer = nextProcessingTimer(timers);
            if (timer == null) {
                timers.advanceInputWatermark(BoundedWindow.TIMESTAMP_MAX_VALUE);
                timer = timers.removeNextEventTimer();
            } else if (++firings > mostFirings) {
                throw new PermanentFailureException(
                        "the processing-time timer " + timer.getTimerId() + " keeps being set: such timers have fired "
                                + mostFirings
                                + " times for one key after its last element. A batch pipeline ends only when no timer is left, so set it only while there is work to do");
            }
            if (timer == null) {
                break;
            }
            fire(timer, key, window);
        }
        timers.advanceInputWatermark(BoundedWindow.TIMESTAMP_MAX_VALUE);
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
