package io.dispatchery.core.code;

import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.plugin.PluginType;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The loader of the user's classes in an executor process: the parent first, then the driver. A class of the parent's
 * is refused if the driver has a different build of it, or of one that it uses.
 */
public final class DriverClassLoader extends ClassLoader implements AutoCloseable {
    private static final String PLUGIN_LISTS = "META-INF/services/io.dispatchery.api.";

    static {
        registerAsParallelCapable();
    }

    private final Kinship kinship;
    private final CodeClient client;
    private final CodeCache cache;
    private final @Nullable BuildCheck buildCheck;
    /** The driver's answers, "none" included: for {@code getResource}, and for {@code getResources}. */
    private final Map<String, List<Resource>> preferred = new ConcurrentHashMap<>();

    private final Map<String, List<Resource>> listed = new ConcurrentHashMap<>();

    /** @param driver opens a connection when one is needed, which this loader then owns */
    public DriverClassLoader(ClassLoader parent, Supplier<RpcPeer> driver, Settings settings) {
        super("driver", parent);
        kinship = Kinship.of(settings, parent);
        client = new CodeClient(driver, settings.get(CodeSettings.TIMEOUT));
        cache = new CodeCache(client, settings.get(CodeSettings.CACHE_DIRECTORY));
        buildCheck =
                kinship == Kinship.UNKNOWN && settings.get(CodeSettings.VERIFY) ? new BuildCheck(parent, client) : null;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> type = super.loadClass(name, resolve);
        // An executor may rightly have its own build of a plugin.
        if (buildCheck != null && type.getClassLoader() != this && !Plugin.class.isAssignableFrom(type)) {
            buildCheck.check(name);
        }
        return type;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        List<Resource> found = findPreferred(Resource.fileOf(name));
        if (found.isEmpty()) {
            throw new ClassNotFoundException(name + " is neither on this executor nor on the driver");
        }
        byte[] content = cache.content(found.get(0));
        return defineClass(name, content, 0, content.length);
    }

    @Override
    protected @Nullable URL findResource(String name) {
        List<Resource> found = findPreferred(name);
        return found.isEmpty() ? null : urlOf(found.get(0));
    }

    private List<Resource> findPreferred(String name) {
        List<Resource> found = preferred.get(name);
        if (found == null) {
            found = client.find(List.of(name), false, !cache.isShared()).get(0);
            preferred.put(name, found);
        }
        return found;
    }

    /** What the driver has and the parent has not. */
    @Override
    protected Enumeration<URL> findResources(String name) throws IOException {
        if (kinship == Kinship.SAME) {
            return Collections.emptyEnumeration();
        }
        List<Resource> theirs = new ArrayList<>(findEvery(name));
        if (!theirs.isEmpty()) {
            for (URL url : Collections.list(getParent().getResources(name))) {
                String hash = Resource.describe(name, 0, url, 0).hash();
                theirs.removeIf(resource -> resource.hash().equals(hash));
            }
        }
        return Collections.enumeration(theirs.stream().map(this::urlOf).toList());
    }

    private List<Resource> findEvery(String name) {
        if (!listed.containsKey(name)) {
            List<String> names = name.startsWith(PLUGIN_LISTS) ? withOtherPluginLists(name) : List.of(name);
            List<List<Resource>> found = client.find(names, true, true);
            for (int i = 0; i < names.size(); i++) {
                listed.put(names.get(i), found.get(i));
            }
        }
        return listed.getOrDefault(name, List.of());
    }

    /** An executor that looks up one kind of plugin is about to look up the others. */
    private static List<String> withOtherPluginLists(String name) {
        Stream<String> others = PluginType.ALL.stream().map(PluginType::listName);
        return Stream.concat(Stream.of(name), others).distinct().toList();
    }

    private URL urlOf(Resource resource) {
        try {
            return new URL("driver", "", -1, "/" + resource.name(), new Opener(resource));
        } catch (MalformedURLException e) {
            throw new IllegalArgumentException("no URL can name the resource " + resource.name(), e);
        }
    }

    @Override
    public void close() {
        client.close();
    }

    private final class Opener extends URLStreamHandler {
        private final Resource resource;

        Opener(Resource resource) {
            this.resource = resource;
        }

        @Override
        protected URLConnection openConnection(URL url) throws IOException {
            Resource target = targetOf(url);
            return new URLConnection(url) {
                @Override
                public void connect() {}

                @Override
                public long getContentLengthLong() {
                    return target.size();
                }

                @Override
                public InputStream getInputStream() {
                    return new ByteArrayInputStream(cache.content(target));
                }
            };
        }

        /** A URL that was made relative to this resource's has this opener too. */
        private Resource targetOf(URL url) throws IOException {
            String name = url.getFile().substring(1);
            if (name.equals(resource.name()) || (name + "#" + url.getRef()).equals(resource.name())) {
                return resource;
            }
            return findPreferred(name).stream()
                    .findFirst()
                    .orElseThrow(() -> new FileNotFoundException(url.toString()));
        }
    }
}
