package io.dispatchery.testkit.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;

/**
 * A transport in a JVM of its own, which a test can freeze or kill. It listens, connects to the test, and sends its own
 * address on every connection. Like an executor, it finds its provider by the scheme of the address that it is given.
 */
final class PeerProcess implements AutoCloseable {
    private static final String SETTINGS = "settings";
    private static final String LOG = "log";

    private final Path home;
    private final Process process;

    PeerProcess(URI test, Map<String, String> settings, Path home) throws IOException {
        this.home = home;
        Properties stored = new Properties();
        stored.putAll(settings);
        try (Writer file = Files.newBufferedWriter(home.resolve(SETTINGS))) {
            stored.store(file, null);
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // A transport's library may need access to the JDK's internals, or system properties.
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches("(--add-opens=|--add-exports=|--enable-|-D).*"))
                .forEach(command::add);
        String classPath =
                System.getProperty("java.class.path") + File.pathSeparator + System.getProperty("jdk.module.path", "");
        command.addAll(
                List.of("-XX:TieredStopAtLevel=1", PeerProcess.class.getName(), test.toString(), home.toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(home.resolve(LOG).toFile());
        builder.environment().put("CLASSPATH", classPath);
        process = builder.start();
    }

    /** Fails the test, with all that the peer printed, if it has ended. */
    void assertAlive() throws IOException {
        if (!process.isAlive()) {
            throw new AssertionError("the peer's process ended; if the transport works in one JVM only, return false"
                    + " from crossesProcesses(). It printed: "
                    + new String(Files.readAllBytes(home.resolve(LOG)), UTF_8));
        }
    }

    void freeze() throws IOException, InterruptedException {
        Process signal = new ProcessBuilder("sh", "-c", "kill -STOP " + process.pid()).start();
        assertEquals(0, signal.waitFor(), "the status of the command that freezes the peer");
    }

    /** Kills it, so that its transport has no chance to say goodbye. */
    @Override
    public void close() {
        List<ProcessHandle> helpers = process.descendants().toList();
        process.toHandle().destroyForcibly();
        helpers.forEach(ProcessHandle::destroyForcibly);
        process.onExit().join();
    }

    public static void main(String[] arguments) {
        try {
            serve(URI.create(arguments[0]), Path.of(arguments[1]));
            // The input ends with the test's JVM.
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (Throwable e) {
            System.err.println(e);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private static void serve(URI test, Path home) throws Exception {
        Properties stored = new Properties();
        try (Reader file = Files.newBufferedReader(home.resolve(SETTINGS))) {
            stored.load(file);
        }
        Map<String, String> settings = new HashMap<>();
        stored.stringPropertyNames().forEach(key -> settings.put(key, stored.getProperty(key)));
        Transport transport = ServiceLoader.load(Transport.Provider.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(provider -> provider.scheme().equals(test.getScheme()))
                .findFirst()
                .orElseThrow(() -> new IOException("no provider in META-INF/services has the scheme of " + test))
                .create(TestContext.of(home, settings));
        CompletableFuture<URI> own = new CompletableFuture<>();
        // Nobody knows the address before it is complete, so the acceptor never waits.
        own.complete(transport.listen("127.0.0.1", 0, connection -> greet(connection, own.join())));
        greet(transport.connect(test).get(), own.join());
    }

    private static void greet(Connection connection, URI own) {
        ConnectionProbe end = new ConnectionProbe(connection, Duration.ZERO);
        end.start();
        end.send(own.toString().getBytes(UTF_8));
    }
}
