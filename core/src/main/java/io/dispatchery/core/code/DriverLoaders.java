package io.dispatchery.core.code;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.core.jar.ClassLoaders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Numbers the class loaders of a driver's jobs, and notices when the host lets one go. Executors in the driver's JVM
 * use these very loaders. Thread-safe.
 */
public final class DriverLoaders implements ExecutorLoaders, AutoCloseable {
    private final Supplier<Path> scratch;
    private final boolean shipsCode;
    private final Map<Long, ServedLoader> byId = new ConcurrentHashMap<>();
    private final Map<ClassLoader, ServedLoader> byLoader = new WeakHashMap<>();
    private final Code cluster;
    private final ServedLoader servedCluster;
    private long nextId = Code.SYSTEM.id();

    /** @param shipsCode whether executors run in other processes */
    public DriverLoaders(ClassLoader clusterLoader, Supplier<Path> scratch, boolean shipsCode) {
        this.scratch = scratch;
        this.shipsCode = shipsCode;
        served(Code.SYSTEM.loader());
        servedCluster = served(clusterLoader);
        cluster = new Code(servedCluster.id, clusterLoader);
    }

    /** Answers the {@link Mirrors} of executors. */
    public void serve(RpcEnv rpc) {
        rpc.register(CodeEndpoint.NAME, new CodeEndpoint(this));
    }

    /** The loader that the cluster was built with. */
    public Code cluster() {
        return cluster;
    }

    /** The thread's context class loader, unless the cluster's has all that it has, or it cannot see Dispatchery. */
    public ClassLoader ofCaller() {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        return context == null
                        || ClassLoaders.isAncestorOrSelf(context, cluster.loader())
                        || !ClassLoaders.sees(context, Driver.class)
                ? cluster.loader()
                : context;
    }

    /** The code of a job that is submitted now. */
    public Code codeOf(ClassLoader loader) {
        ServedLoader known = loader == cluster.loader() ? servedCluster : served(loader);
        if (known.isEditable()) {
            // A new loader has a new mirror, which asks for the classes as they are now.
            ClassLoader edition = new ClassLoader(loader) {};
            return new Code(served(edition).id, edition);
        }
        known.used();
        return known == servedCluster ? cluster : new Code(known.id, loader);
    }

    synchronized ServedLoader served(ClassLoader loader) {
        ServedLoader known = byLoader.get(loader);
        if (known == null) {
            known = new ServedLoader(nextId++, loader, scratch);
            byLoader.put(loader, known);
            byId.put(known.id, known);
            if (shipsCode) {
                known.holdJars();
                if (!ClassLoaders.isOfJdk(loader.getParent())) {
                    served(loader.getParent());
                }
            }
        }
        return known;
    }

    ServedLoader served(long id) {
        ServedLoader known = byId.get(id);
        if (known == null) {
            throw gone();
        }
        return known;
    }

    static DispatcheryException gone() {
        return new DispatcheryException("the driver no longer has this class loader");
    }

    /** An attempt can outlive its job, and so its loader. It then finds no class. */
    @Override
    public ClassLoader loader(long id) {
        ServedLoader known = byId.get(id);
        ClassLoader loader = known == null ? null : known.loader();
        return loader != null ? loader : ClassLoader.getPlatformClassLoader();
    }

    /** The ids of the loaders that have been closed or collected since the last call. */
    public List<Long> takeReleased() {
        List<Long> released = new ArrayList<>();
        for (ServedLoader known : byId.values()) {
            boolean collected = known.loader() == null;
            if (collected || (known != servedCluster && known.takeClosing())) {
                released.add(known.id);
                free(known, collected);
            }
        }
        return released;
    }

    private void free(ServedLoader known, boolean forGood) {
        try {
            if (forGood) {
                byId.remove(known.id);
                known.roots.delete();
            } else {
                known.roots.closeFiles();
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(DriverLoaders.class).warn("cannot free the files of a class loader", e);
        }
    }

    @Override
    public void close() {
        for (ServedLoader known : byId.values()) {
            free(known, true);
        }
    }
}
