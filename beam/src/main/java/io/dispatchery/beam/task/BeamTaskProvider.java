package io.dispatchery.beam.task;

import static java.util.Objects.requireNonNull;

import com.google.auto.service.AutoService;
import io.dispatchery.api.task.Task;
import java.util.function.Function;

/** Offers the kind {@value #KIND}. It names no class of Beam's, so each job may bring its own. */
@AutoService(Task.Provider.class)
public final class BeamTaskProvider implements Task.Provider {
    public static final String KIND = "beam";

    /** For {@link java.util.ServiceLoader}. */
    public BeamTaskProvider() {}

    @Override
    public String name() {
        return KIND;
    }

    @Override
    @SuppressWarnings("unchecked") // The payload is a Program of the job's class loader, which need not be this one's.
    public Task prepare(byte[] payload, Task.Context context) {
        return ((Function<Task.Context, Task>)
                        requireNonNull(context.serializer().deserialize(payload)))
                .apply(context);
    }
}
