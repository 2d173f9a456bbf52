package io.dispatchery.core.code;

import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.jar.SharedClasses;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The {@link MirrorLoader}s of an executor process. If it was started with the very files of the driver's class path,
 * its own loader stands for that of the driver, and jobs from there ask the driver for nothing. Thread-safe.
 */
public final class Mirrors implements ExecutorLoaders, AutoCloseable {
    final ClassLoader own;
    final SharedClasses sharedClasses;
    final CodeClient client;
    final LocalRoots roots;

    private final LongSupplier roundTripNanos;
    private final boolean sharesClassPath;
    private final JdbcDrivers jdbcDrivers = new JdbcDrivers();
    private final Map<Long, MirrorLoader> held = new HashMap<>();

    /** A mirror that was released may live on as the parent of another, and there must never be two for one id. */
    private final Map<Long, WeakReference<MirrorLoader>> released = new HashMap<>();

    /**
     * @param own the executor's class path and plugins
     * @param driver opens a connection when one is needed, which is then closed here
     * @param roundTripNanos how far away the driver is
     */
    public Mirrors(
            ClassLoader own,
            DriverCode code,
            Supplier<RpcPeer> driver,
            LongSupplier roundTripNanos,
            Settings settings,
            Supplier<Path> scratch) {
        this.own = own;
        this.sharedClasses = new SharedClasses(own);
        this.client = new CodeClient(driver, settings);
        this.roundTripNanos = roundTripNanos;
        this.roots = new LocalRoots(client, scratch, settings.get(CodeSettings.CACHE_DIRECTORY));
        this.sharesClassPath = Plugin.class.getClassLoader() == Code.SYSTEM.loader()
                && code.classPathStamp().equals(FileIdentity.classPathStamp());
    }

    /** Whether a round trip costs more than the driver's loading of a few classes that nobody may need. */
    boolean isDriverFar() {
        return roundTripNanos.getAsLong() >= TimeUnit.MILLISECONDS.toNanos(2);
    }

    @Override
    public synchronized ClassLoader loader(long id) {
        if (id == Code.SYSTEM.id() && sharesClassPath) {
            return Code.SYSTEM.loader();
        }
        MirrorLoader mirror = held.get(id);
        if (mirror == null) {
            WeakReference<MirrorLoader> before = released.remove(id);
            mirror = before == null ? null : before.get();
            mirror = mirror != null ? mirror : new MirrorLoader(id, this);
            held.put(id, mirror);
        }
        return mirror;
    }

    @Override
    public void prepare(ClassLoader loader) {
        if (loader instanceof MirrorLoader mirror) {
            jdbcDrivers.register(mirror);
        }
    }

    @Override
    public void release(long id) {
        MirrorLoader mirror;
        synchronized (this) {
            released.values().removeIf(reference -> reference.refersTo(null));
            mirror = held.remove(id);
            if (mirror != null) {
                released.put(id, new WeakReference<>(mirror));
            }
        }
        try {
            if (mirror != null) {
                jdbcDrivers.deregister(mirror);
            }
        } finally {
            roots.release(id);
        }
    }

    @Override
    public void close() {
        client.close();
        roots.releaseAll();
    }
}
