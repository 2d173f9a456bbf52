package io.dispatchery.testkit.contract;

import io.dispatchery.api.task.Task;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Names task kinds in {@code META-INF/services}, since executor processes cannot be handed them as objects. */
final class TaskKinds {
    private TaskKinds() {}

    /** A loader for a driver, which finds these kinds besides all that the test's own loader does. */
    static URLClassLoader loaderOf(List<Class<?>> providers, Path directory) throws IOException {
        Path services = Files.createDirectories(directory.resolve("META-INF/services"));
        Files.write(
                services.resolve(Task.Provider.class.getName()),
                providers.stream().map(Class::getName).toList());
        return new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, Thread.currentThread().getContextClassLoader());
    }
}
