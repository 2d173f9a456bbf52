package io.dispatchery.cli;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.console.metrics.MicrometerProvider;
import io.dispatchery.core.jar.CommonPoolThreads;
import io.dispatchery.core.jar.IsolatedLoader;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Hands this JVM to a user's program. The options reach its builder as system properties. */
@Command(name = "submit", description = "Run a program. These options override what its builder chooses.")
final class SubmitCommand implements Callable<Integer> {
    @Mixin
    ClusterOptions options = new ClusterOptions();

    @Option(
            names = "--class",
            paramLabel = "NAME",
            description = "The class with the main method. By default, the jar's Main-Class.")
    @Nullable
    String className;

    @Parameters(index = "0", paramLabel = "JAR", description = "The program. Options go before it.")
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    Path jar;

    @Parameters(index = "1..*", paramLabel = "ARG", description = "The program's own arguments.")
    List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws IllegalAccessException {
        Map<String, String> settings = options.readSettings();
        // Never closed: threads of the program may outlive its main method.
        IsolatedLoader loader = new IsolatedLoader(List.of(jar), options.loader(settings));
        shareMicrometer(loader);
        if (attribute("Spring-Boot-Lib") != null) {
            throw new DispatcheryException(
                    jar + " is a Spring Boot jar, whose launcher needs a JVM of its own; run it as in java -D"
                            + Dispatchery.OVERRIDE_PREFIX + "backend=process -jar " + jar);
        }
        Method main = mainMethod(className != null ? className : declaredMainClass(), loader);
        settings.forEach((key, value) -> System.setProperty(Dispatchery.OVERRIDE_PREFIX + key, value));
        Thread.currentThread().setContextClassLoader(loader);
        CommonPoolThreads.use(loader);
        try {
            main.invoke(null, (Object) arguments.toArray(String[]::new));
        } catch (InvocationTargetException | LinkageError e) {
            throw failure(main.getDeclaringClass(), e.getCause() != null ? e.getCause() : e);
        }
        return ExitCode.OK;
    }

    /** The metrics listener publishes to the program's registry, so both must have the same Micrometer. */
    private static void shareMicrometer(IsolatedLoader program) {
        if (program.has("io.micrometer.core.instrument.MeterRegistry")) {
            program.relink(MicrometerProvider.class);
        } else if (!program.has("io.micrometer.common.KeyValue")) {
            program.lend("io.micrometer.", "io.prometheus.metrics.");
        }
    }

    private String declaredMainClass() {
        String name = attribute("Main-Class");
        if (name == null) {
            throw new DispatcheryException(jar + " has no Main-Class; name the class with --class");
        }
        return name;
    }

    /** Null if the program has no manifest, as a directory of classes has not, or if that lacks the attribute. */
    private @Nullable String attribute(String name) {
        if (Files.isDirectory(jar)) {
            return null;
        }
        try (JarFile file = new JarFile(jar.toFile())) {
            Manifest manifest = file.getManifest();
            return manifest == null ? null : manifest.getMainAttributes().getValue(name);
        } catch (IOException e) {
            throw new DispatcheryException("cannot read the manifest of " + jar + ": " + e.getMessage(), e);
        }
    }

    private Method mainMethod(String name, ClassLoader loader) {
        try {
            Method main = Class.forName(name, false, loader).getMethod("main", String[].class);
            if (!Modifier.isStatic(main.getModifiers())) {
                throw new NoSuchMethodException();
            }
            main.setAccessible(true);
            return main;
        } catch (ClassNotFoundException e) {
            throw new DispatcheryException(jar + " has no class " + name + "; give its full name, with the package");
        } catch (NoSuchMethodException e) {
            throw new DispatcheryException(name + " has no method public static void main(String[])");
        } catch (LinkageError e) {
            throw new DispatcheryException("cannot load " + name + " from " + jar + ": " + e, e);
        }
    }

    /** One message, with the place in the program's own code where the first exception came from. */
    private static DispatcheryException failure(Class<?> program, Throwable thrown) {
        String what = thrown instanceof DispatcheryException
                ? String.valueOf(thrown.getMessage())
                : program.getName() + " threw " + thrown;
        Throwable origin = thrown.getCause() != null ? thrown.getCause() : thrown;
        if (!what.contains(origin.toString()) && !(origin instanceof DispatcheryException)) {
            what += ", caused by " + origin;
        }
        for (StackTraceElement frame : origin.getStackTrace()) {
            if (isProgramClass(frame.getClassName(), program.getClassLoader())) {
                // A message of several lines ends with what a task printed, of which the place is no part.
                String gap = what.contains("\n") ? "\n" : " ";
                return new DispatcheryException(what + gap + "(at " + frame + ")", thrown);
            }
        }
        return new DispatcheryException(what, thrown);
    }

    private static boolean isProgramClass(String name, ClassLoader loader) {
        return loader instanceof IsolatedLoader program && program.has(name) && !name.startsWith("io.dispatchery.");
    }
}
