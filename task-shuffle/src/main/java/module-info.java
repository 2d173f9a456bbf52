/** The task kind {@code shuffle-map}, with partitioners, the shuffle reader, aggregation, sort and join. */
module io.dispatchery.task.shuffle {
    requires transitive io.dispatchery.api;
    requires static com.google.auto.service;

    exports io.dispatchery.task.shuffle;
    exports io.dispatchery.task.shuffle.spill;
    exports io.dispatchery.task.shuffle.bytecode to
            io.dispatchery.client;

    provides io.dispatchery.api.task.Task.Provider with
            io.dispatchery.task.shuffle.ShuffleMapTask.Provider;
}
