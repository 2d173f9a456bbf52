package io.dispatchery.beam.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.beam.shuffle.ElementCoder;
import io.dispatchery.beam.shuffle.Grouping;
import io.dispatchery.beam.shuffle.Transfer;
import io.dispatchery.beam.step.AssignWindowsStep;
import io.dispatchery.beam.step.Combining;
import io.dispatchery.beam.step.DoFnStep;
import io.dispatchery.beam.step.SourceRoot;
import io.dispatchery.beam.task.Root;
import io.dispatchery.beam.task.Step;
import io.dispatchery.beam.view.SideInput;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.core.SplittableParDoViaKeyedWorkItems;
import org.apache.beam.runners.core.metrics.MetricsContainerStepMap;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.CannotProvideCoderException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VoidCoder;
import org.apache.beam.sdk.io.BoundedSource;
import org.apache.beam.sdk.io.FileBasedSink;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.Combine;
import org.apache.beam.sdk.transforms.CombineFnBase;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.DoFnSchemaInformation;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.util.construction.SplittableParDo;
import org.apache.beam.sdk.util.construction.TransformInputs;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.apache.beam.sdk.values.WindowedValues;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.jspecify.annotations.Nullable;

/** Visits a pipeline's transforms, each after those that it reads, and gives their steps to a {@link Fusion}. */
final class Translator extends Pipeline.PipelineVisitor.Defaults {
    private final Fusion fusion;
    private final Partitioning partitioning;
    private final PipelineOptions options;
    private final MetricsContainerStepMap metrics;
    private final Map<PCollection<?>, Flow> flows = new HashMap<>();
    private final Map<PCollectionView<?>, SideInput> sideInputs = new HashMap<>();

    /** @param metrics takes what sources report while they are split */
    Translator(Fusion fusion, Partitioning partitioning, PipelineOptions options, MetricsContainerStepMap metrics) {
        this.fusion = fusion;
        this.partitioning = partitioning;
        this.options = options;
        this.metrics = metrics;
    }

    @Override
    public CompositeBehavior enterCompositeTransform(TransformHierarchy.Node node) {
        PTransform<?, ?> transform = node.getTransform();
        if (transform instanceof Reshuffle || transform instanceof Redistribute.RedistributeByKey) {
            reshuffle(node);
            return CompositeBehavior.DO_NOT_ENTER_TRANSFORM;
        }
        return transform instanceof Combine.PerKey<?, ?, ?> combine && combine(node, combine)
                ? CompositeBehavior.DO_NOT_ENTER_TRANSFORM
                : CompositeBehavior.ENTER_TRANSFORM;
    }

    @Override
    public void visitPrimitiveTransform(TransformHierarchy.Node node) {
        PTransform<?, ?> transform = requireNonNull(node.getTransform());
        Transform names = Transform.of(node);
        if (transform instanceof ParDo.MultiOutput<?, ?> parDo) {
            parDo(node, parDo);
        } else if (transform instanceof SplittableParDo.ProcessKeyedElements<?, ?, ?, ?> splittable) {
            splittable(node, cast(splittable));
        } else if (transform instanceof SplittableParDo.PrimitiveBoundedRead<?> read) {
            setOutput(node, read(names, read.getSource()));
        } else if (transform instanceof Impulse) {
            Root impulse = (attempt, output) -> output.accept(WindowedValues.valueInGlobalWindow(new byte[0]));
            setOutput(node, fusion.source(names, impulse, List.of(""), 0));
        } else if (transform instanceof GroupByKey) {
            PCollection<?> input = inputOf(node);
            setOutput(node, group(names, flowOf(input), cast(input.getCoder()), input, Grouping.Values.PLAIN));
        } else if (transform instanceof Window.Assign<?> assign) {
            Flow input = prepare(names, inputOf(node), List.of());
            setOutput(node, step(names, new AssignWindowsStep(cast(assign.getWindowFn())), input, List.of()));
        } else if (transform instanceof Flatten.PCollections) {
            List<Flow> inputs = node.getInputs().values().stream()
                    .map(input -> prepare(names, input, List.of()))
                    .toList();
            Step pass = (attempt, outputs) -> outputs.get(0)::accept;
            setOutput(node, fusion.step(names, pass, inputs, List.of(), 1).get(0));
        } else if (!(transform instanceof View.CreatePCollectionView)) {
            throw new UnsupportedOperationException("DispatcheryRunner cannot run the transform " + names.name()
                    + ", a " + transform.getClass().getName()
                    + "; it runs only transforms that expand into those of Beam's Java SDK");
        }
    }

    private Flow read(Transform names, BoundedSource<?> source) {
        long bytes;
        List<List<BoundedSource<?>>> splits;
        try (var scope = MetricsEnvironment.scopedMetricsContainer(metrics.getContainer(names.name()))) {
            bytes = Math.max(0, source.getEstimatedSizeBytes(options));
            splits = partitioning.split(source, bytes, options);
        } catch (Exception e) {
            throw new Pipeline.PipelineExecutionException(e);
        }
        return fusion.source(names, new SourceRoot(), splits, bytes);
    }

    private void parDo(TransformHierarchy.Node node, ParDo.MultiOutput<?, ?> parDo) {
        Transform names = Transform.of(node);
        PCollection<?> input = inputOf(node);
        DoFn<Object, Object> fn = cast(parDo.getFn());
        DoFnSignature signature = DoFnSignatures.signatureForDoFn(fn);
        DoFnStep step = new DoFnStep(
                fn,
                cast(input.getCoder()),
                input.getWindowingStrategy(),
                ParDo.getDoFnSchemaInformation(fn, input),
                TupleTagList.of(parDo.getMainOutputTag())
                        .and(parDo.getAdditionalOutputTags().getAll())
                        .getAll(),
                outputCoders(node),
                sideInputsOf(names, parDo.getSideInputs().values()),
                parDo.getSideInputs());
        boolean sorted = signature.processElement().requiresTimeSortedInput();
        boolean stateful =
                sorted || signature.usesState() || signature.usesTimers() || signature.onWindowExpiration() != null;
        Flow flow = signature.processElement().requiresStableInput()
                ? fusion.materialize(names, flowOf(input), elementCoder(input), true)
                : stateful ? flowOf(input) : prepare(names, input, step.sideInputs());
        if (stateful) {
            flow = group(
                    names,
                    flow,
                    cast(input.getCoder()),
                    input,
                    sorted ? Grouping.Values.WINDOWED_BY_TIME : Grouping.Values.WINDOWED);
        }
        addDoFn(node, step, stateful ? step.stateful() : step, flow);
    }

    private void splittable(
            TransformHierarchy.Node node,
            SplittableParDo.ProcessKeyedElements<Object, Object, Object, Object> process) {
        Transform names = Transform.of(node);
        Coder<Object> restrictions = cast(KvCoder.of(process.getElementCoder(), process.getRestrictionCoder()));
        WindowingStrategy<Object, ?> windowing = process.getInputWindowingStrategy();
        DoFnStep step = new DoFnStep(
                cast(new SplittableParDoViaKeyedWorkItems.ProcessFn<>(
                        process.getFn(),
                        process.getElementCoder(),
                        process.getRestrictionCoder(),
                        process.getWatermarkEstimatorStateCoder(),
                        windowing,
                        process.getSideInputMapping())),
                restrictions,
                windowing,
                DoFnSchemaInformation.create(),
                TupleTagList.of(process.getMainOutputTag())
                        .and(process.getAdditionalOutputTags().getAll())
                        .getAll(),
                outputCoders(node),
                sideInputsOf(names, process.getSideInputs()),
                process.getSideInputMapping());
        // Beam gives each restriction a random key. Without those, a partition that is lost comes out the same again.
        Step dropKey = (attempt, outputs) ->
                pair -> outputs.get(0).accept(pair.withValue(((KV<?, ?>) pair.getValue()).getValue()));
        Flow input = step(names, dropKey, flowOf(inputOf(node)), List.of());
        ElementCoder coder =
                new ElementCoder(restrictions, cast(windowing.getWindowFn().windowCoder()));
        addDoFn(node, step, step.splittable(), distribute(names, input, coder, null));
    }

    private void addDoFn(TransformHierarchy.Node node, DoFnStep doFn, Step step, Flow input) {
        List<TupleTag<?>> tags = doFn.tags();
        List<Flow> outputs = fusion.step(Transform.of(node), step, List.of(input), doFn.sideInputs(), tags.size());
        for (int i = 0; i < tags.size(); i++) {
            flows.put(node.getOutputs().get(tags.get(i)), outputs.get(i));
        }
    }

    /** Returns false if it cannot be done in part before the shuffle, which leaves it to Beam's own expansion. */
    private boolean combine(TransformHierarchy.Node node, Combine.PerKey<?, ?, ?> combine) {
        PCollection<?> input = inputOf(node);
        KvCoder<Object, Object> coder = cast(input.getCoder());
        // The window of a side input is not known before the element's own has been merged.
        if (combine.shouldSkipReplacement()
                || (input.getWindowingStrategy().needsMerge()
                        && !combine.getSideInputs().isEmpty())) {
            return false;
        }
        CombineFnBase.GlobalCombineFn<Object, Object, Object> fn = cast(combine.getFn());
        Coder<Object> accumulators;
        try {
            accumulators = fn.getAccumulatorCoder(input.getPipeline().getCoderRegistry(), coder.getValueCoder());
        } catch (CannotProvideCoderException e) {
            return false;
        }
        Transform names = Transform.of(node);
        List<SideInput> views = sideInputsOf(names, combine.getSideInputs());
        Combining halves = new Combining(
                fn, coder.getKeyCoder(), input.getWindowingStrategy().getTimestampCombiner(), views);
        Flow partial = step(names, halves.partial(), prepare(names, input, views), views);
        Flow grouped =
                group(names, partial, KvCoder.of(coder.getKeyCoder(), accumulators), input, Grouping.Values.PLAIN);
        setOutput(node, step(names, halves.complete(), grouped, views));
        return true;
    }

    private Flow group(
            Transform names, Flow flow, KvCoder<Object, Object> coder, PCollection<?> input, Grouping.Values values) {
        WindowingStrategy<Object, BoundedWindow> windowing = cast(input.getWindowingStrategy());
        boolean oneGroup = VoidCoder.of().equals(coder.getKeyCoder())
                && GlobalWindow.Coder.INSTANCE.equals(windowing.getWindowFn().windowCoder());
        Grouping grouping =
                new Grouping(fusion.newExchange(oneGroup ? 1 : partitioning.ofShuffle(flow)), coder, windowing, values);
        return fusion.shuffle(names, flow, grouping.exchange(), grouping.writer(), grouping.reader());
    }

    private void reshuffle(TransformHierarchy.Node node) {
        Transform names = Transform.of(node);
        PCollection<?> input = inputOf(node);
        KvCoder<Object, Object> coder = cast(input.getCoder());
        // Beam's file sinks rename the temporary files in this list, and a retry that got another list would lose or
        // double one.
        boolean listsFiles = (Coder<?>) coder.getValueCoder() instanceof FileBasedSink.FileResultCoder;
        setOutput(
                node,
                listsFiles
                        ? fusion.checkpoint(names, flowOf(input), elementCoder(input))
                        : distribute(names, flowOf(input), elementCoder(input), coder.getKeyCoder()));
    }

    private Flow distribute(Transform names, Flow input, ElementCoder coder, @Nullable Coder<Object> keyCoder) {
        Transfer transfer = new Transfer(fusion.newExchange(partitioning.ofShuffle(input)), coder, keyCoder);
        return fusion.shuffle(names, input, transfer.exchange(), transfer.writer(), transfer.reader());
    }

    /** The flow of a collection, in stages where a step with these side inputs can run. */
    private Flow prepare(Transform names, PCollection<?> input, List<SideInput> views) {
        Flow flow = flowOf(input);
        return fusion.isTooDeep(flow) || fusion.mustWait(flow, views)
                ? fusion.materialize(names, flow, elementCoder(input), false)
                : flow;
    }

    private List<SideInput> sideInputsOf(Transform names, Collection<PCollectionView<?>> views) {
        return views.stream()
                .map(view -> sideInputs.computeIfAbsent(view, absent -> {
                    SideInput input = new SideInput(view, fusion.newExchange(SideInput.SEGMENTS));
                    fusion.write(
                            names, flowOf(requireNonNull(view.getPCollection())), input.exchange(), input.writer());
                    return input;
                }))
                .toList();
    }

    private Flow step(Transform names, Step step, Flow input, List<SideInput> views) {
        return fusion.step(names, step, List.of(input), views, 1).get(0);
    }

    private Flow flowOf(PCollection<?> collection) {
        return requireNonNull(flows.get(collection), collection::getName);
    }

    private void setOutput(TransformHierarchy.Node node, Flow flow) {
        flows.put(node.getOutputs().values().iterator().next(), flow);
    }

    private PCollection<?> inputOf(TransformHierarchy.Node node) {
        return (PCollection<?>) TransformInputs.nonAdditionalInputs(node.toAppliedPTransform(getPipeline()))
                .iterator()
                .next();
    }

    private static Map<TupleTag<?>, Coder<?>> outputCoders(TransformHierarchy.Node node) {
        Map<TupleTag<?>, Coder<?>> coders = new HashMap<>();
        node.getOutputs().forEach((tag, output) -> coders.put(tag, output.getCoder()));
        return coders;
    }

    private static ElementCoder elementCoder(PCollection<?> collection) {
        return new ElementCoder(
                cast(collection.getCoder()),
                cast(collection.getWindowingStrategy().getWindowFn().windowCoder()));
    }

    /** Beam has checked the types when the pipeline was built, and steps pass all elements as objects. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T> T cast(Object value) {
        return (T) value;
    }
}
