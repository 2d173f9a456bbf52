package io.dispatchery.beam.step;

import io.dispatchery.beam.task.Step;
import io.dispatchery.beam.view.SideInput;
import io.dispatchery.beam.view.SideInputs;
import java.io.Serializable;
import java.util.List;
import org.apache.beam.runners.core.GlobalCombineFnRunner;
import org.apache.beam.runners.core.GlobalCombineFnRunners;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.CombineFnBase;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.values.KV;

/** The two halves of {@code Combine.perKey}: before the shuffle, and after it. */
public record Combining(
        CombineFnBase.GlobalCombineFn<Object, Object, Object> fn,
        Coder<Object> keyCoder,
        TimestampCombiner timestamps,
        List<SideInput> sideInputs)
        implements Serializable {

    /** This step turns pairs of key and input into fewer pairs of key and accumulator. */
    public Step partial() {
        return (attempt, outputs) -> new PartialCombiner(this, attempt, outputs.get(0));
    }

    /** This step turns each key's accumulators into its output. */
    @SuppressWarnings("unchecked") // Its input is a grouping.
    public Step complete() {
        return (attempt, outputs) -> {
            GlobalCombineFnRunner<Object, Object, Object> runner = GlobalCombineFnRunners.create(fn);
            SideInputs views = new SideInputs(sideInputs, attempt);
            return group -> {
                var pair = (KV<Object, Iterable<Object>>) group.getValue();
                Object merged = runner.mergeAccumulators(pair.getValue(), attempt.options(), views, group.getWindows());
                Object result = runner.extractOutput(merged, attempt.options(), views, group.getWindows());
                outputs.get(0).accept(group.withValue(KV.of(pair.getKey(), result)));
            };
        };
    }
}
