package io.dispatchery.core.code;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.jar.ClassLoaders;
import java.io.InputStream;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;

/**
 * {@link DriverManager} looks for drivers once in a JVM's life, and never forgets one. Left alone, it would know only
 * those of an executor's first job, and keep that job's loader for good. Thread-safe.
 */
final class JdbcDrivers {
    private static final String LIST = "META-INF/services/java.sql.Driver";

    private final Set<MirrorLoader> withDrivers =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** Initializes the drivers that the loader lists, which makes each register itself. */
    void register(MirrorLoader loader) {
        if (withDrivers.contains(loader) || loader.getResource(LIST) == null) {
            return;
        }
        try {
            for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
                if (driver.getClass().getClassLoader() instanceof MirrorLoader definer) {
                    withDrivers.add(definer);
                }
            }
        } catch (ServiceConfigurationError | LinkageError e) {
            // DriverManager also goes on, since the job may not need this driver.
            LoggerFactory.getLogger(JdbcDrivers.class).warn("cannot load a JDBC driver", e);
        }
        withDrivers.add(loader);
    }

    void deregister(MirrorLoader loader) {
        if (!withDrivers.remove(loader)) {
            return;
        }
        String name = Deregistration.class.getName();
        try (InputStream in = requireNonNull(JdbcDrivers.class.getResourceAsStream("/" + ClassLoaders.fileOf(name)))) {
            Class<?> inLoader = loader.define(name, null, in.readAllBytes());
            ((Callable<?>) inLoader.getConstructor().newInstance()).call();
        } catch (Exception | LinkageError e) {
            LoggerFactory.getLogger(JdbcDrivers.class).warn("cannot deregister a JDBC driver", e);
        }
    }

    /** A copy of this class is defined in the job's loader, since only that loader's code may remove its drivers. */
    public static final class Deregistration implements Callable<Boolean> {
        @Override
        public Boolean call() throws SQLException {
            for (Driver driver : Collections.list(DriverManager.getDrivers())) {
                if (driver.getClass().getClassLoader() == getClass().getClassLoader()) {
                    DriverManager.deregisterDriver(driver);
                }
            }
            return true;
        }
    }
}
