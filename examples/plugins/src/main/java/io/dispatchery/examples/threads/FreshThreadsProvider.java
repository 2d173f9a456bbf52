package io.dispatchery.examples.threads;

import io.dispatchery.api.executor.ExecutorBackend;

public final class FreshThreadsProvider implements ExecutorBackend.Provider {
    @Override
    public String name() {
        return "fresh-threads";
    }

    @Override
    public ExecutorBackend create(ExecutorBackend.Context context) {
        return new FreshThreads(context);
    }
}
