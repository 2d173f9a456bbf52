package io.dispatchery.beam.plan;

import static java.util.Objects.requireNonNull;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.PeriodicImpulse;
import org.apache.beam.sdk.transforms.PeriodicSequence;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.PCollection;

/** Finds the transforms that may never end. */
public final class Boundedness extends Pipeline.PipelineVisitor.Defaults {
    /** Whether the latest {@link PeriodicImpulse} has a time at which it stops. Beam calls it unbounded even then. */
    private boolean impulseStops;

    private Boundedness() {}

    /** Throws if the pipeline has such a transform. */
    public static void check(Pipeline pipeline) {
        pipeline.traverseTopologically(new Boundedness());
    }

    @Override
    public CompositeBehavior enterCompositeTransform(TransformHierarchy.Node node) {
        if (node.getTransform() instanceof PeriodicImpulse) {
            impulseStops = true;
        } else if (node.getTransform() instanceof Create.Values<?> create && isInPeriodicImpulse(node)) {
            for (Object sequence : create.getElements()) {
                impulseStops &= ((PeriodicSequence.SequenceDefinition) sequence)
                        .last.isBefore(BoundedWindow.TIMESTAMP_MAX_VALUE);
            }
        }
        return CompositeBehavior.ENTER_TRANSFORM;
    }

    @Override
    public void visitPrimitiveTransform(TransformHierarchy.Node node) {
        boolean endless = node.getTransform() instanceof ParDo.MultiOutput<?, ?> parDo
                ? DoFnSignatures.signatureForDoFn(parDo.getFn()).isBoundedPerElement()
                        == PCollection.IsBounded.UNBOUNDED
                : node.getInputs().isEmpty()
                        && node.getOutputs().values().stream()
                                .anyMatch(output -> output.isBounded() == PCollection.IsBounded.UNBOUNDED);
        if (endless && !(impulseStops && isInPeriodicImpulse(node))) {
            throw new UnsupportedOperationException(
                    "the transform " + Transform.of(node).label()
                            + " is unbounded, and DispatcheryRunner runs only batch pipelines; give it an end, or use a streaming runner");
        }
    }

    private static boolean isInPeriodicImpulse(TransformHierarchy.Node node) {
        return !node.isRootNode()
                && (node.getTransform() instanceof PeriodicImpulse
                        || isInPeriodicImpulse(requireNonNull(node.getEnclosingNode())));
    }
}
