package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.RecordWriter;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.core.jar.ClassLoaders;
import io.dispatchery.task.shuffle.ShuffleMapTask;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;

/** Joins datasets and the stages of other task kinds, through the records of {@link TaskContext}. Thread-safe. */
final class StageDatasets {
    /** The loader that each stage of a dataset was encoded with, which a job that runs the stage must see. */
    private final Map<Stage, ClassLoader> loaders = new WeakHashMap<>();

    /** A stage that writes the dataset's records. */
    Stage write(Dataset<?> dataset) {
        return dataset.session.plan(dataset.options, planner -> {
            Fragment<?> fragment = planner.fragment(dataset.node);
            byte[] payload = ShuffleMapTask.payload(new Write(fragment.operator()), planner.serializer());
            Stage stage =
                    planner.stage(fragment, "toStage", Stage.of(ShuffleMapTask.KIND, payload, fragment.partitions()));
            synchronized (this) {
                loaders.put(stage, planner.loader());
            }
            return stage;
        });
    }

    /** The records that a stage writes. Its payload was encoded with the caller's loader, or with one of its parents. */
    <T> Node<T> read(Stage stage, Class<? super T> type, ClassLoader callers) {
        List<Stage.Input> input = List.of(Stage.Input.oneToOne(stage, 0));
        Fragment<T> reading = Fragment.source(stage.name(), new Read<T>(type), stage.partitions(), input);
        return Node.of(new Node.Stored<>(reading, loaderOf(stage, callers), Set.of()));
    }

    /** The lowest among the loaders of the datasets that feed the stage, and the caller's if it is related to those. */
    private synchronized ClassLoader loaderOf(Stage last, ClassLoader callers) {
        Set<ClassLoader> fed = new HashSet<>();
        Set<Stage> seen = new HashSet<>();
        Deque<Stage> left = new ArrayDeque<>(List.of(last));
        for (Stage stage = left.poll(); stage != null; stage = left.poll()) {
            ClassLoader known = loaders.get(stage);
            if (known != null) {
                fed.add(known);
            } else {
                stage.inputs().stream()
                        .map(Stage.Input::stage)
                        .filter(seen::add)
                        .forEach(left::add);
            }
        }
        return Stream.concat(Stream.of(callers), fed.stream())
                .filter(lowest -> fed.stream().allMatch(loader -> ClassLoaders.isAncestorOrSelf(loader, lowest)))
                .findFirst()
                .orElseThrow(() -> new DispatcheryException(last + " is fed by datasets of the unrelated class loaders "
                        + fed + ". All classes of a job must be visible from one loader"));
    }

    private record Write(Operator<?> records) implements ShuffleMapTask.Body {
        @Override
        public void write(TaskContext context, Serializer serializer) throws Exception {
            RecordWriter writer = context.writeRecords();
            records.push(Partition.of(context, serializer), writer::write);
        }
    }

    private record Read<T>(Class<? super T> type) implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) {
            return partition
                    .context()
                    .<T>readRecords(partition.firstInput(), type)
                    .iterator();
        }
    }
}
