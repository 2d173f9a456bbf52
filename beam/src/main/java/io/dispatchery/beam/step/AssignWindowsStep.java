package io.dispatchery.beam.step;

import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Operator;
import io.dispatchery.beam.task.Receiver;
import io.dispatchery.beam.task.Step;
import java.util.Collection;
import java.util.List;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.WindowFn;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;
import org.joda.time.Instant;

/** Puts elements in new windows. */
public record AssignWindowsStep(WindowFn<Object, BoundedWindow> windowFn) implements Step {
    @Override
    public Operator open(Attempt attempt, List<Receiver> outputs) {
        Receiver output = outputs.get(0);
        return element -> {
            for (BoundedWindow window : element.getWindows()) {
                Collection<BoundedWindow> windows = assign(element, window);
                if (!windows.isEmpty()) {
                    output.accept(WindowedValues.of(
                            element.getValue(), element.getTimestamp(), windows, element.getPaneInfo()));
                }
            }
        };
    }

    private Collection<BoundedWindow> assign(WindowedValue<Object> element, BoundedWindow window) throws Exception {
        return windowFn.assignWindows(windowFn.new AssignContext() {
            @Override
            public Object element() {
                return element.getValue();
            }

            @Override
            public Instant timestamp() {
                return element.getTimestamp();
            }

            @Override
            public BoundedWindow window() {
                return window;
            }
        });
    }
}
