package example.server;

import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.ServiceLoader;

/** One customer of the server, with a jar of its own and a share of the slots. */
public final class Tenant implements AutoCloseable {
    /** What a tenant's jar provides, in {@code META-INF/services}. The server runs the dataset. */
    public interface Program {
        Dataset<?> plan(Dispatchery cluster, String argument);
    }

    private final String name;
    private final double share;
    private final URLClassLoader loader;

    public Tenant(String name, double share, Path jar) throws IOException {
        this.name = name;
        this.share = share;
        this.loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, Tenant.class.getClassLoader());
    }

    public String name() {
        return name;
    }

    Job<? extends List<?>> start(Dispatchery cluster, String argument, boolean urgent) {
        Program program = ServiceLoader.load(Program.class, loader).findFirst().orElseThrow();
        JobOptions options =
                JobOptions.defaults().classLoader(loader).group(name, share).priority(urgent ? 1 : 0);
        return program.plan(cluster, argument).with(options).collectAsync();
    }

    /** Executors then drop the tenant's classes too. */
    @Override
    public void close() throws IOException {
        loader.close();
    }
}
