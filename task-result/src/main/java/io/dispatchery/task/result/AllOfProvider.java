package io.dispatchery.task.result;

import com.google.auto.service.AutoService;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.Task;

/** Offers the kind of {@link Stage#allOf}, whose task has nothing left to do once its inputs are there. */
@AutoService(Task.Provider.class)
@SuppressWarnings("exports") // Only the build reads the annotation.
public final class AllOfProvider implements Task.Provider {
    /** For {@link java.util.ServiceLoader}. */
    public AllOfProvider() {}

    @Override
    public String name() {
        return Stage.ALL_OF;
    }

    @Override
    public Task prepare(byte[] payload, Task.Context context) {
        return attempt -> new byte[0];
    }
}
