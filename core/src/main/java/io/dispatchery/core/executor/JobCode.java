package io.dispatchery.core.executor;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.Task;
import io.dispatchery.core.host.HostContext;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The context in which the tasks of one class loader are prepared and run. Thread-safe. */
final class JobCode extends HostContext implements Task.Context {
    final long id;

    private final Function<HostContext, Serializer> start;
    private volatile @Nullable Serializer serializer;

    /** @param start readies the loader and makes its serializer, on the thread of the first attempt */
    JobCode(long id, HostContext host, ClassLoader loader, Function<HostContext, Serializer> start) {
        super(host, loader);
        this.id = id;
        this.start = start;
    }

    @Override
    public Serializer serializer() {
        Serializer made = serializer;
        return made != null ? made : start();
    }

    private synchronized Serializer start() {
        Serializer made = serializer;
        if (made == null) {
            made = start.apply(this);
            serializer = made;
        }
        return made;
    }
}
