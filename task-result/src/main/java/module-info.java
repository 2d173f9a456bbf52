/** The task kinds whose results go to the driver: a job's last stage, a node of a task graph, and an actor's calls. */
module io.dispatchery.task.result {
    requires transitive io.dispatchery.api;
    requires static com.google.auto.service;

    exports io.dispatchery.task.result;

    provides io.dispatchery.api.task.Task.Provider with
            io.dispatchery.task.result.ActorTask.Provider,
            io.dispatchery.task.result.AllOfProvider,
            io.dispatchery.task.result.ResultTask.Provider,
            io.dispatchery.task.result.ValueTask.Provider;
}
