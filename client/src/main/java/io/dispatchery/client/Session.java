package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.HandleCleaner;
import io.dispatchery.client.graph.RefNode;
import io.dispatchery.client.graph.SubtaskEndpoint;
import io.dispatchery.client.plan.Planner;
import io.dispatchery.client.transfer.TransferEndpoint;
import io.dispatchery.task.result.ResultTask;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the datasets and handles of one cluster share. */
final class Session {
    private final Driver driver;
    private final Accumulators accumulators;
    private final Caches caches;
    private volatile @Nullable Broadcasts broadcasts;
    private @Nullable Driver forHost;
    private @Nullable TransferEndpoint transfers;
    private @Nullable StageDatasets stages;
    private volatile @Nullable Refs refs;
    private @Nullable Actors actors;
    private @Nullable HandleCleaner cleaner;
    private volatile @Nullable SubtaskEndpoint subtasks;
    private boolean closed;

    Session(Driver driver) {
        this.driver = driver;
        this.accumulators = new Accumulators(driver);
        this.caches = new Caches(this);
    }

    Driver driver() {
        return driver;
    }

    /** The driver for a host's own stages. It is made on first use, since most programs have none. */
    synchronized Driver driverForHost() {
        if (forHost == null) {
            forHost = new CountingDriver(driver, accumulators);
        }
        return forHost;
    }

    synchronized StageDatasets stages() {
        if (stages == null) {
            stages = new StageDatasets();
        }
        return stages;
    }

    Refs refs() {
        Refs known = refs;
        return known != null ? known : firstRefs();
    }

    private synchronized Refs firstRefs() {
        Refs known = refs;
        if (known == null) {
            known = new Refs(this);
            refs = known;
        }
        return known;
    }

    synchronized Actors actors() {
        if (actors == null) {
            actors = new Actors(this);
        }
        return actors;
    }

    /** The endpoint for tasks that use the cluster or its refs, which is started on first use. */
    SubtaskEndpoint subtasks() {
        SubtaskEndpoint known = subtasks;
        return known != null ? known : startSubtasks();
    }

    private synchronized SubtaskEndpoint startSubtasks() {
        SubtaskEndpoint known = subtasks;
        if (known == null) {
            known = new SubtaskEndpoint(driver, refs().graph());
            Subtasks.offerOn(known, driver, refs().graph());
            known.start();
            subtasks = known;
        }
        return known;
    }

    /** The calling thread's attempt, if it is one of that cluster's. */
    static @Nullable TaskContext ownTask(String applicationId) {
        TaskContext task = TaskContext.current().orElse(null);
        return task != null && task.applicationId().equals(applicationId) ? task : null;
    }

    /** A task in the driver's JVM is refused what any other is. */
    void checkNotInTask(String what) {
        if (ownTask(driver.applicationId()) != null) {
            throw refusalInTask(what);
        }
    }

    static PermanentFailureException refusalInTask(String what) {
        return new PermanentFailureException("a task cannot " + what
                + ". Do that on the driver and capture the answer, or its ref; in a task, start work with compute");
    }

    synchronized HandleCleaner cleaner() {
        if (cleaner == null) {
            cleaner = new HandleCleaner(driver);
            if (closed) {
                cleaner.close();
            }
        }
        return cleaner;
    }

    /** The driver has closed. */
    void close() {
        HandleCleaner started;
        synchronized (this) {
            closed = true;
            started = cleaner;
        }
        if (started != null) {
            started.close();
        }
        SubtaskEndpoint endpoint = subtasks;
        if (endpoint != null) {
            endpoint.close();
        }
    }

    Accumulators accumulators() {
        return accumulators;
    }

    /** The endpoint for streams and checkpoints, which is started on first use. */
    synchronized TransferEndpoint transfers() {
        if (transfers == null) {
            transfers = TransferEndpoint.start(driver);
        }
        return transfers;
    }

    Caches caches() {
        return caches;
    }

    <T> Broadcast<T> broadcast(T value) {
        return new Broadcast<>(value, driver, broadcasts());
    }

    private synchronized Broadcasts broadcasts() {
        Broadcasts known = broadcasts;
        if (known == null) {
            known = new Broadcasts(cleaner());
            accumulators.reportWrittenHandlesTo(known);
            broadcasts = known;
        }
        return known;
    }

    /** Starts to note the broadcasts and refs of this cluster whose handles this thread encodes. */
    BroadcastCapture captureBroadcasts() {
        return broadcasts != null || refs != null ? BroadcastCapture.begin(driver) : BroadcastCapture.NONE;
    }

    /**
     * Plans with the loader that the options name, or else with one that sees the plan's functions and records.
     */
    <T> T plan(JobOptions options, Function<Planner, T> plan) {
        checkNotInTask("run an action on a dataset, or cache one");
        ClassLoader named = options.classLoader();
        if (named != null) {
            return planWith(named, options, plan).result;
        }
        Function<ClassLoader, Planned<T>> attempt = loader -> planWith(loader, options, plan);
        Planned<T> first = LoaderSearch.from(driver.jobClassLoader(), attempt);
        Planned<T> last = first.otherLoader == null ? first : LoaderSearch.from(first.otherLoader, attempt);
        if (last.otherLoader != null) {
            throw new DispatcheryException(
                    "this job reads records that parallelize or cache encoded with the classes of "
                            + last.otherLoader
                            + ", which the rest of the job does not see. All classes of a job must be visible"
                            + " from one loader; to read the records with the classes of another, name it with"
                            + " JobOptions.classLoader");
        }
        return last.result;
    }

    private <T> Planned<T> planWith(ClassLoader loader, JobOptions options, Function<Planner, T> plan) {
        try (BroadcastCapture capture = captureBroadcasts()) {
            Planner planner = new Planner(loader, driver.serializer(loader), options.needs(), capture.leases());
            return new Planned<>(plan.apply(planner), planner.otherLoader());
        }
    }

    private record Planned<T>(T result, @Nullable ClassLoader otherLoader) {}

    /** Runs a job, and makes its answer on this thread. */
    <R, T> T run(JobSpec spec, Job.Answer<R, T> answer) {
        return submit(spec, answer).await();
    }

    /** Starts a job that its caller may never wait for. */
    <R, T> Job<T> start(JobSpec spec, Job.Answer<R, T> answer) {
        return settledWhenDone(submit(spec, answer));
    }

    /** Starts a sequence of jobs with this one's classes. The answer is made from the results of the last. */
    <R, T> Job<T> start(JobSpec first, JobSequence.Steps steps, Job.Answer<R, T> answer) {
        return settledWhenDone(new Job<>(JobSequence.start(this, first, steps), first, this, answer));
    }

    <R> Results<R> results(JobSpec spec, JobResult result) {
        return new Results<>(result.results(), serializer(spec));
    }

    Serializer serializer(JobSpec spec) {
        return driver.serializer(requireNonNull(spec.classLoader()));
    }

    private <T> Job<T> settledWhenDone(Job<T> job) {
        if (accumulators.anyMade()) {
            job.handle().settleWhenDone();
        }
        return job;
    }

    private <R, T> Job<T> submit(JobSpec spec, Job.Answer<R, T> answer) {
        return new Job<>(launch(spec), spec, this, answer);
    }

    /** Submits a job, once the refs that it has captured are done. */
    JobHandle launch(JobSpec spec) {
        Refs known = refs;
        List<RefNode> awaited =
                known == null ? List.of() : known.graph().captured().awaitedBy(spec.last());
        return awaited.isEmpty() ? driver.submit(spec) : DeferredJob.start(driver, refs().graph(), spec, awaited);
    }

    /** Starts a job of one task. */
    <T> Job<T> call(Callable<T> callable, JobOptions options) {
        return call(callable, options, (Results<T> results) -> results.toList().get(0));
    }

    <R, T> Job<T> call(Callable<R> callable, JobOptions options, Job.Answer<R, T> answer) {
        checkNotInTask("submit a job");
        ClassLoader named = options.classLoader();
        Call call = new Call(this, callable, options);
        JobSpec spec = named != null ? call.apply(named) : LoaderSearch.from(driver.jobClassLoader(), call);
        return start(spec, answer);
    }

    /** No lambda, since one that captures is slow to make until the optimizing compiler has come to it. */
    private record Call(Session session, Callable<?> callable, JobOptions options)
            implements Function<ClassLoader, JobSpec> {
        @Override
        public JobSpec apply(ClassLoader loader) {
            try (BroadcastCapture capture = session.captureBroadcasts()) {
                Stage stage = ResultTask.stage(new Actions.Call(callable), 1, session.driver.serializer(loader));
                stage = capture.addTo(stage);
                Object code = callable instanceof ClusterExecutorService.Run run ? run.task() : callable;
                stage = stage.named("submit").withCodeId(code.getClass().hashCode());
                return options.spec(stage.withNeeds(options.needs()), loader);
            }
        }
    }
}
