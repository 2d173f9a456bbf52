package io.dispatchery.beam.step;

import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Operator;
import io.dispatchery.beam.task.Receiver;
import io.dispatchery.beam.task.Step;
import io.dispatchery.beam.view.SideInput;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.DoFnSchemaInformation;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.WindowingStrategy;

/**
 * Runs a {@link DoFn}.
 *
 * @param tags those of the step's outputs, in their order; the first is the main output
 * @param namedViews the side inputs by the names that {@code @SideInput} parameters give
 */
public record DoFnStep(
        DoFn<Object, Object> fn,
        Coder<Object> inputCoder,
        WindowingStrategy<?, ?> windowing,
        DoFnSchemaInformation schemas,
        List<TupleTag<?>> tags,
        Map<TupleTag<?>, Coder<?>> outputCoders,
        List<SideInput> sideInputs,
        Map<String, PCollectionView<?>> namedViews)
        implements Step {

    @Override
    public Operator open(Attempt attempt, List<Receiver> outputs) {
        return new DoFnOperator(this, attempt, outputs);
    }

    /** The step for a function with state or timers. Its input is a {@code Grouping} of windowed values. */
    public Step stateful() {
        return (attempt, outputs) -> new StatefulOperator(this, attempt, outputs);
    }

    /** The step for Beam's {@code ProcessFn} around a splittable function. Its input is pairs of element and restriction. */
    public Step splittable() {
        return (attempt, outputs) -> new SplittableOperator(this, attempt, outputs);
    }
}
