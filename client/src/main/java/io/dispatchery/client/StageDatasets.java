package io.dispatchery.client;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.RecordWriter;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.CallSite;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Position;
import io.dispatchery.client.plan.Snapshot;
import io.dispatchery.core.jar.ClassLoaders;
import java.util.ArrayDeque;
import java.util.ArrayList;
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
    private final Map<Stage, Origin> origins = new WeakHashMap<>();

    /**
     * What a job that runs the stage of a dataset takes over from that dataset.
     *
     * @param loader the one that the stage was encoded with, which the job must see
     */
    private record Origin(JobOptions options, ClassLoader loader, Snapshot.Parts parts) {}

    /** A stage that writes the dataset's records. */
    Stage write(Dataset<?> dataset) {
        return dataset.session.plan(dataset.options, planner -> {
            Snapshot.Parts parts = planner.forSnapshot();
            Fragment<?> fragment = planner.fragment(dataset.node);
            Stage stage = Shuffles.stage(
                    planner, fragment, "toStage", new Write(CallSite.label("toStage"), fragment.operator()));
            synchronized (this) {
                origins.put(stage, new Origin(dataset.options, planner.loader(), parts));
            }
            return stage;
        });
    }

    /** The records that a stage writes, with the options that a union of the datasets which feed it would have. */
    <T> Dataset<T> read(Stage stage, Class<? super T> type, Session session) {
        List<Origin> fed = originsOf(stage);
        List<Stage.Input> input = List.of(Stage.Input.oneToOne(stage, 0));
        Fragment<T> reading = Fragment.source(stage.name(), new Read<T>(stage.name(), type), stage.partitions(), input);
        Node.Stored<T> records =
                new Node.Stored<>(reading, loaderOf(stage, fed, session.driver().jobClassLoader()), Set.of());
        List<Snapshot.Parts> parts = fed.stream().map(Origin::parts).toList();
        return new Dataset<>(
                session,
                new Node<T>(stage.partitions(), planner -> planner.read(records, parts)),
                fed.stream().map(Origin::options).reduce(JobOptions::keeping).orElse(JobOptions.defaults()));
    }

    /** Finds the origins of the nearest datasets that the stage is computed from. */
    private synchronized List<Origin> originsOf(Stage last) {
        List<Origin> found = new ArrayList<>();
        Set<Stage> seen = new HashSet<>();
        Deque<Stage> left = new ArrayDeque<>(List.of(last));
        for (Stage stage = left.poll(); stage != null; stage = left.poll()) {
            Origin origin = origins.get(stage);
            if (origin != null) {
                found.add(origin);
            } else {
                stage.inputs().stream()
                        .map(Stage.Input::stage)
                        .filter(seen::add)
                        .forEach(left::add);
            }
        }
        return found;
    }

    /** The caller's loader, which encoded the stage's payload, or else one of the origins' that sees all the others. */
    private static ClassLoader loaderOf(Stage last, List<Origin> origins, ClassLoader callers) {
        List<ClassLoader> fed = origins.stream().map(Origin::loader).distinct().toList();
        return Stream.concat(Stream.of(callers), fed.stream())
                .filter(lowest -> fed.stream().allMatch(loader -> ClassLoaders.isAncestorOrSelf(loader, lowest)))
                .findFirst()
                .orElseThrow(() -> new DispatcheryException(last + " is fed by datasets of the unrelated class loaders "
                        + fed + ". All classes of a job must be visible from one loader"));
    }

    private record Write(String step, Operator<?> records) implements LastStep.Output {
        @Override
        public void write(Partition partition) throws Exception {
            TaskContext context = partition.context();
            RecordWriter writer = context.writeRecords();
            records.push(partition, writer::write);
        }
    }

    private record Read<T>(String name, Class<? super T> type) implements Operator<T> {
        @Override
        public Iterator<T> pull(Partition partition) {
            Iterator<T> records = partition
                    .context()
                    .<T>readRecords(partition.firstInput(), type)
                    .iterator();
            Position position = partition.startSource(name);
            return new Cursor<>() {
                @Override
                protected boolean advance() {
                    try {
                        if (!records.hasNext()) {
                            position.end();
                            return false;
                        }
                        position.advance();
                        return found(records.next());
                    } catch (Throwable e) {
                        partition.sourceThrew(e);
                        throw e;
                    }
                }
            };
        }
    }
}
