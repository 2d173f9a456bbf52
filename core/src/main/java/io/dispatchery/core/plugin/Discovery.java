package io.dispatchery.core.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.core.jar.ClassLoaders;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLDecoder;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Collectors;

/** Loads providers with {@link ServiceLoader}, and blames a broken one on its jar. */
final class Discovery {
    private Discovery() {}

    static <P extends Plugin> List<Plugins.Found> load(PluginType<P> type, ClassLoader loader) {
        List<Plugins.Found> found = new ArrayList<>();
        try {
            for (P provider : ServiceLoader.load(type.provider(), loader)) {
                found.add(new Plugins.Found(type.label(), provider, false));
            }
        } catch (ServiceConfigurationError | LinkageError e) {
            String cause = e.getCause() == null ? e.toString() : e.getMessage() + ": " + Throwables.getRootCause(e);
            throw new DispatcheryException(
                    "cannot load the " + type.label() + " " + firstBroken(type, loader, found) + ": " + cause, e);
        }
        return found;
    }

    static String originOf(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        return source == null || source.getLocation() == null ? type.getName() : describe(source.getLocation());
    }

    private static String describe(URL location) {
        String jar = location.toString().replaceFirst("^(jar:)?file:", "").replaceFirst("!?/META-INF/services/.*", "");
        return URLDecoder.decode(jar.replace("+", "%2B"), UTF_8);
    }

    /** Providers load in the order in which they are listed, so the first that did not load is the culprit. */
    private static String firstBroken(PluginType<?> type, ClassLoader loader, List<Plugins.Found> loaded) {
        Set<String> good = loaded.stream()
                .map(found -> found.plugin().getClass().getName())
                .collect(Collectors.toSet());
        try {
            for (URL list : Collections.list(loader.getResources(type.listName()))) {
                try (InputStream in = list.openStream()) {
                    Optional<String> broken = ClassLoaders.namesIn(new String(in.readAllBytes(), UTF_8)).stream()
                            .filter(name -> !good.contains(name))
                            .findFirst();
                    if (broken.isPresent()) {
                        return broken.get() + " from " + describe(list);
                    }
                }
            }
        } catch (IOException e) {
            return "plugins, whose lists cannot be read (" + e + ")";
        }
        return "plugin of a named module";
    }
}
