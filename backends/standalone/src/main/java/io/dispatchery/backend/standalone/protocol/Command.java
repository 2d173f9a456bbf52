package io.dispatchery.backend.standalone.protocol;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import java.util.List;
import java.util.Map;

/** How to start any executor of one application. Its placeholders are filled in by the Worker. */
public record Command(
        List<String> javaOptions,
        List<String> classPath,
        String mainClass,
        List<String> arguments,
        Map<String, String> environment,
        Map<String, String> credentials) {

    public static Command of(ExecutorLaunch template) {
        return new Command(
                template.javaOptions(),
                template.classPath(),
                template.mainClass(),
                template.arguments(),
                template.environment(),
                template.credentials());
    }

    public ExecutorLaunch launch(Booking booking) {
        return ExecutorLaunch.builder(
                        booking.key().applicationId(), booking.key().executorId())
                .profile(ExecutorProfile.of(booking.cores(), booking.memoryBytes()))
                .javaOptions(javaOptions)
                .classPath(classPath)
                .mainClass(mainClass)
                .arguments(arguments)
                .environment(environment)
                .credentials(credentials)
                .build();
    }

    /** Shows nothing that may be secret. */
    @Override
    public String toString() {
        return mainClass;
    }
}
