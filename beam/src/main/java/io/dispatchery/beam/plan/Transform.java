package io.dispatchery.beam.plan;

import static java.util.Objects.requireNonNull;

import org.apache.beam.sdk.runners.TransformHierarchy;

/**
 * The names of a transform in a pipeline.
 *
 * @param name its full name, which metrics and errors have
 * @param label the full name of the transform that the user applied, without the parts that Beam has expanded it into
 */
record Transform(String name, String label) {
    static Transform of(TransformHierarchy.Node node) {
        TransformHierarchy.Node applied = node;
        for (var level = node; !level.isRootNode(); level = requireNonNull(level.getEnclosingNode())) {
            if (requireNonNull(level.getTransform()).getClass().getName().startsWith("org.apache.beam.")) {
                applied = level;
            }
        }
        return new Transform(node.getFullName(), applied.getFullName());
    }
}
