package io.dispatchery.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.client.graph.Supervisor;
import io.dispatchery.client.graph.Supervisors;
import io.dispatchery.client.graph.TaskCalls;
import io.dispatchery.task.result.ActorTask;
import java.util.function.Function;

/** Makes the actors of one cluster. */
final class Actors {
    private final Session session;
    private final Driver driver;
    private final Supervisors supervisors;
    private final TaskCalls fromTasks;

    Actors(Session session) {
        this.session = session;
        this.driver = session.driver();
        this.supervisors = Supervisors.start(driver, session.refs().graph());
        this.fromTasks = new TaskCalls(session.refs().graph());
    }

    <S> Actor<S> create(RefFunction constructor, JobOptions options, int restarts) {
        if (restarts < 0) {
            throw new IllegalArgumentException("an actor can have 0 or more restarts, not " + restarts);
        }
        if (options.needs().gang()) {
            throw new IllegalArgumentException("an actor is one object, so it cannot be a gang");
        }
        session.refs().admit();
        ClassLoader named = options.classLoader();
        Function<ClassLoader, JobSpec> plan = loader -> plan(constructor, options, loader);
        JobSpec spec =
                driver.intercept(named != null ? plan.apply(named) : LoaderSearch.from(driver.jobClassLoader(), plan));
        return new Actor<>(new OwnedActor(session, supervisors.open(spec, restarts), session.serializer(spec)));
    }

    /** Lets tasks call the actor, until it is {@linkplain #forget forgotten}. */
    void share(Supervisor actor) {
        session.subtasks().offer(TaskCalls.KIND, fromTasks);
        fromTasks.share(actor);
    }

    void forget(Supervisor actor) {
        fromTasks.forget(actor);
    }

    private JobSpec plan(RefFunction constructor, JobOptions options, ClassLoader loader) {
        String name = FunctionNames.of(requireNonNull(constructor.function()));
        try (BroadcastCapture capture = session.captureBroadcasts()) {
            Stage stage = capture.addTo(ActorTask.create(
                            driver.serializer(loader).serialize(new ActorState.Constructor(constructor))))
                    .named(requireNonNullElse(options.name(), name))
                    .withNeeds(options.needsOfActor());
            return options.spec(stage, loader);
        }
    }
}
