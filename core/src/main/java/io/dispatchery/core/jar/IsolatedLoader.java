package io.dispatchery.core.jar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Loads a program or a directory of plugins with its own libraries. Of its parent it shows the JDK, Dispatchery and the
 * plugins, and hides the libraries that Dispatchery uses. Those that Dispatchery's interfaces name are lent to jars
 * that have none of their own.
 */
public final class IsolatedLoader extends JarLoader {
    private static final String PLUGIN_LISTS = "META-INF/services/io.dispatchery.";

    // They are put together at run time, since the build would relocate them as constants.
    private static final String KRYO = String.join(".", "com", "esotericsoftware", "");
    private static final String OBJENESIS = String.join(".", "org", "objenesis", "");

    static {
        registerAsParallelCapable();
    }

    /** The starts of the names of classes that come from the parent, if it has them. */
    private final List<String> lent = new CopyOnWriteArrayList<>();

    /** The starts of the names of Dispatchery's classes that are loaded again here. */
    private final List<String> relinked = new CopyOnWriteArrayList<>();

    /** The providers in the parent's lists of plugins, which come from the parent whatever their package. */
    private final Set<String> providers = ConcurrentHashMap.newKeySet();

    private final SharedClasses sharedClasses;

    public IsolatedLoader(List<Path> jars, ClassLoader parent) {
        super(jars, parent);
        sharedClasses = new SharedClasses(parent);
        if (!has(KRYO + "kryo.Kryo")) {
            lend(KRYO, OBJENESIS);
        }
        if (findResource("META-INF/services/org.slf4j.spi.SLF4JServiceProvider") == null
                && !has("org.slf4j.impl.StaticLoggerBinder")) {
            lend("org.slf4j.");
        } else if (!has("org.slf4j.LoggerFactory")) {
            addJarOf(Logger.class);
        }
    }

    /** Whether the class is in its own jars. */
    public boolean has(String className) {
        return findResource(ClassLoaders.fileOf(className)) != null;
    }

    /** Shows the parent's packages that start so. */
    public void lend(String... prefixes) {
        lent.addAll(List.of(prefixes));
    }

    /** Loads a package of Dispatchery's again, so that it uses these jars' version of a library. */
    public void relink(Class<?> member) {
        addJarOf(member);
        relinked.add(member.getPackageName() + ".");
    }

    private void addJarOf(Class<?> member) {
        addURL(member.getProtectionDomain().getCodeSource().getLocation());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> type = findLoadedClass(name);
        type = type != null ? type : ClassLoaders.find(name, getPlatformClassLoader());
        type = type != null ? type : shared(name);
        type = type != null ? type : own(name);
        for (PluginLoader plugins : visiblePlugins()) {
            type = type != null ? type : plugins.inDirectories(name);
        }
        if (type == null) {
            throw new ClassNotFoundException(name);
        }
        return type;
    }

    private @Nullable Class<?> shared(String name) {
        if (startsWithAny(name, relinked)) {
            return null;
        }
        return startsWithAny(name, lent) || providers.contains(name)
                ? ClassLoaders.find(name, getParent())
                : sharedClasses.find(name);
    }

    /** The class from its own jars, or null. */
    @Nullable
    Class<?> own(String name) {
        synchronized (getClassLoadingLock(name)) {
            Class<?> known = findLoadedClass(name);
            try {
                return known == null ? findClass(name) : known.getClassLoader() == this ? known : null;
            } catch (ClassNotFoundException absent) {
                return null;
            }
        }
    }

    private List<PluginLoader> visiblePlugins() {
        List<PluginLoader> visible = new ArrayList<>(0);
        for (ClassLoader level = getParent(); level instanceof PluginLoader plugins; level = level.getParent()) {
            if (plugins.showsLibraries()) {
                visible.add(plugins);
            }
        }
        return visible;
    }

    @Override
    public @Nullable URL getResource(String name) {
        URL found = getPlatformClassLoader().getResource(name);
        found = found != null || !isSharedResource(name) ? found : getParent().getResource(name);
        found = found != null ? found : findResource(name);
        for (PluginLoader plugins : visiblePlugins()) {
            found = found != null ? found : plugins.findResource(name);
        }
        return found;
    }

    /** Another's list of providers would name classes that extend another copy of the service, so its own hide them. */
    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> found = Collections.list(findResources(name));
        if (isSharedResource(name)) {
            List<URL> inherited = Collections.list(getParent().getResources(name));
            if (name.startsWith(PLUGIN_LISTS)) {
                noteProviders(inherited);
            }
            found.addAll(0, inherited);
            return Collections.enumeration(found);
        }
        for (PluginLoader plugins : visiblePlugins()) {
            found = found.isEmpty() ? Collections.list(plugins.findResources(name)) : found;
        }
        found.addAll(0, Collections.list(getPlatformClassLoader().getResources(name)));
        return Collections.enumeration(found);
    }

    /** Lent SLF4J looks for its settings through the thread's context class loader. */
    private boolean isSharedResource(String name) {
        String dotted = name.replace('/', '.');
        return name.startsWith(PLUGIN_LISTS)
                || (dotted.startsWith("io.dispatchery.") && !startsWithAny(dotted, relinked))
                || startsWithAny(dotted, lent)
                || (name.equals("simplelogger.properties") && findResource(name) == null);
    }

    private void noteProviders(List<URL> lists) throws IOException {
        for (URL list : lists) {
            try (InputStream in = list.openStream()) {
                providers.addAll(ClassLoaders.namesIn(new String(in.readAllBytes(), UTF_8)));
            }
        }
    }

    private static boolean startsWithAny(String name, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
