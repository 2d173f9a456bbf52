package io.dispatchery.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.graph.Promise;
import io.dispatchery.client.graph.RefGraph;
import io.dispatchery.client.graph.RefId;
import io.dispatchery.client.graph.RefNode;
import io.dispatchery.task.result.ValueTask;
import io.dispatchery.task.result.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Makes the refs of one cluster. */
final class Refs {
    private final Session session;
    private final Driver driver;
    private final RefGraph graph;
    private final AtomicLong nextNumber = new AtomicLong();

    Refs(Session session) {
        this.session = session;
        this.driver = session.driver();
        this.graph = new RefGraph(driver, session.accumulators()::count, session.cleaner());
    }

    String applicationId() {
        return driver.applicationId();
    }

    /** The id of a ref that tasks are about to learn of. */
    RefId newId() {
        var unused = session.subtasks();
        return new RefId(RefId.DRIVER, nextNumber.getAndIncrement());
    }

    /** A ref that has this lease is being encoded. */
    void noteCapture(BroadcastLease lease) {
        var unused = BroadcastCapture.note(driver, Set.of(lease));
    }

    <T> Ref<T> compute(RefFunction function, List<? extends Ref<?>> arguments, JobOptions options) {
        List<RefNode> nodes = new ArrayList<>(arguments.size());
        for (int i = 0; i < arguments.size(); i++) {
            nodes.add(arguments.get(i).nodeIn(graph));
        }
        admit();
        ClassLoader named = options.classLoader();
        Plan plan = new Plan(session, function, options);
        JobSpec spec =
                driver.intercept(named != null ? plan.apply(named) : LoaderSearch.from(driver.jobClassLoader(), plan));
        Serializer serializer = session.serializer(spec);
        RefNode node = new RefNode(spec.name());
        Ref<T> ref = new Ref<>(this, node, serializer);
        graph.add(node, ref, graph.computation(spec, serializer, nodes), arguments);
        return ref;
    }

    RefGraph graph() {
        return graph;
    }

    void admit() {
        try {
            graph.admit();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DispatcheryException("interrupted while waiting for earlier refs to be computed", e);
        }
    }

    /** No lambda, since one that captures is slow to make until the optimizing compiler has come to it. */
    private record Plan(Session session, RefFunction function, JobOptions options)
            implements Function<ClassLoader, JobSpec> {
        @Override
        public JobSpec apply(ClassLoader loader) {
            Object code = requireNonNull(function.function());
            try (BroadcastCapture capture = session.captureBroadcasts()) {
                Stage stage = ValueTask.stage(function, session.driver().serializer(loader));
                stage = capture.addTo(stage);
                stage = stage.named(requireNonNullElse(options.name(), FunctionNames.of(code)))
                        .withCodeId(code.getClass().hashCode());
                return options.spec(stage.withNeeds(options.needs()), loader);
            }
        }
    }

    /** A ref to the answer of a job that has these classes. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the promise.
    <T> Ref<T> of(Job<T> job, String name, ClassLoader loader) {
        Serializer serializer = driver.serializer(loader);
        RefNode node = new RefNode(name);
        Ref<T> ref = new Ref<>(this, node, serializer);
        Promise promise = graph.promise(node, loader, () -> job.handle().cancel(node.mayKill()), job::explain);
        graph.add(node, ref, promise, List.of());
        job.toCompletableFuture().whenComplete((answer, problem) -> {
            try {
                promise.fulfil(Values.encode(job.await(), serializer).toByteArray());
            } catch (Throwable e) {
                promise.fail(() -> JobErrors.forAction(e));
            }
        });
        return ref;
    }
}
