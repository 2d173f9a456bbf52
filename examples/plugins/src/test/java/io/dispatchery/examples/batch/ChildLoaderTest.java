package io.dispatchery.examples.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.dispatchery.client.Dispatchery;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** In an application server, the JVM's class path does not have Dispatchery, and the context loader may not. */
class ChildLoaderTest {
    @Test
    void executorsStartThoughDispatcheryIsInAChildLoader() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Path tests = Path.of(getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
        Process server = new ProcessBuilder(
                        java, "-cp", tests.toString(), Server.class.getName(), System.getProperty("java.class.path"))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        assertEquals("42", new String(server.getInputStream().readAllBytes(), UTF_8).strip());
    }

    /** Runs the application in a loader that has the class path in its argument. */
    public static final class Server {
        public static void main(String[] arguments) throws Exception {
            List<URL> entries = new ArrayList<>();
            for (String entry : arguments[0].split(File.pathSeparator)) {
                entries.add(new File(entry).toURI().toURL());
            }
            ClassLoader loader = new URLClassLoader(entries.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
            loader.loadClass(Application.class.getName()).getMethod("run").invoke(null);
        }
    }

    public static final class Application {
        public static void run() throws Exception {
            try (Dispatchery cluster = Dispatchery.builder()
                    .plugin(new BatchBackendProvider(new FakeScheduler(1)))
                    .set("executor.memory", "128m")
                    .start()) {
                System.out.println(cluster.submit(() -> 6 * 7).get());
            }
        }
    }
}
