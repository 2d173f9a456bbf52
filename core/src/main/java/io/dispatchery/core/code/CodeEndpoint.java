package io.dispatchery.core.code;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.core.code.CodeMessage.Chunk;
import io.dispatchery.core.code.CodeMessage.FindClass;
import io.dispatchery.core.code.CodeMessage.FindResources;
import io.dispatchery.core.code.CodeMessage.FindRoots;
import io.dispatchery.core.code.CodeMessage.FoundClass;
import io.dispatchery.core.code.CodeMessage.FoundResources;
import io.dispatchery.core.code.CodeMessage.ListFiles;
import io.dispatchery.core.code.CodeMessage.Listing;
import io.dispatchery.core.code.CodeMessage.Missing;
import io.dispatchery.core.code.CodeMessage.Read;
import io.dispatchery.core.code.CodeMessage.Resource;
import io.dispatchery.core.jar.ClassLoaders;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells executors what the driver's class loaders give under a name, and serves the jars and files that it is in. */
final class CodeEndpoint implements RpcEndpoint<CodeMessage> {
    static final String NAME = "code";

    private static final byte[] IN_JAR = {};

    private final DriverLoaders loaders;

    CodeEndpoint(DriverLoaders loaders) {
        this.loaders = loaders;
    }

    @Override
    public MessageCodec<CodeMessage> codec() {
        return new CodeMessage.Codec();
    }

    @Override
    public void receiveAndReply(CodeMessage message, RpcCall<CodeMessage> call) throws IOException {
        if (message instanceof FindClass find) {
            call.reply(findClass(loaders.served(find.loader()), find.name()));
        } else if (message instanceof FindResources find) {
            call.reply(findResources(loaderOf(loaders.served(find.loader())), find.name(), find.every()));
        } else if (message instanceof FindRoots find) {
            call.reply(findRoots(loaderOf(loaders.served(find.loader()))));
        } else if (message instanceof ListFiles list) {
            call.reply(new Listing(rootOf(list.resource()).list(list.resource().path())));
        } else {
            Read read = (Read) message;
            call.reply(new Chunk(rootOf(read.file()).read(read.file().path(), read.offset())));
        }
    }

    private static ClassLoader loaderOf(ServedLoader served) {
        ClassLoader loader = served.loader();
        if (loader == null) {
            throw DriverLoaders.gone();
        }
        return loader;
    }

    private ServedRoot rootOf(Resource resource) throws IOException {
        return loaders.served(resource.root().owner()).roots.get(resource.root().number());
    }

    /** Only loading a class shows which loader defines it, whatever their order. It is not initialized. */
    private CodeMessage findClass(ServedLoader asker, String name) throws IOException {
        String file = ClassLoaders.fileOf(name);
        ClassLoader loader = loaderOf(asker);
        Class<?> type;
        try {
            type = loader.loadClass(name);
        } catch (ClassNotFoundException absent) {
            return missing(file);
        } catch (LinkageError e) {
            // The executor may have the Java or the superclass that it needs.
            return findResources(loader, file, false) instanceof FoundResources found
                    ? classAt(found.resources().get(0))
                    : missing(file);
        }
        if (ClassLoaders.isOfJdk(type.getClassLoader())) {
            return new Missing(true);
        }
        boolean snippet = JShell.isSnippet(name);
        if (snippet) {
            asker.markEditable();
        }
        ServedLoader definer = snippet ? asker : loaders.served(type.getClassLoader());
        CodeMessage answer = definer.classes.get(name);
        if (answer == null) {
            CodeSource source = type.getProtectionDomain().getCodeSource();
            URL location = source == null ? null : source.getLocation();
            Resource place = location == null ? null : definer.roots.within(location, file);
            answer = place != null
                    ? classAt(place)
                    : new FoundClass(definer.id, null, bytesOf(type, file), JShell.variableOf(type));
            definer.classes.put(name, answer);
        }
        return answer;
    }

    private FoundClass classAt(Resource place) throws IOException {
        byte[] bytes = rootOf(place) instanceof ServedDirectory root
                ? Files.readAllBytes(new File(root.directory(), place.path()).toPath())
                : IN_JAR;
        return new FoundClass(place.root().owner(), place, bytes, "");
    }

    /** Reads the file of a class that is in no jar or directory. Its loader's parent may have another class file of the same name. */
    private static byte[] bytesOf(Class<?> type, String file) throws IOException {
        ClassLoader definer = type.getClassLoader();
        List<String> inherited = texts(definer.getParent(), file);
        for (URL url : Collections.list(definer.getResources(file))) {
            if (!inherited.contains(url.toString())) {
                try (InputStream in = url.openStream()) {
                    return in.readAllBytes();
                }
            }
        }
        try (InputStream in = definer.getResourceAsStream(file)) {
            if (in == null) {
                throw new DispatcheryException("the class " + type.getName() + " exists only in the driver's memory: "
                        + definer + " does not offer " + file + " as a resource; compile it to a jar or a directory");
            }
            return in.readAllBytes();
        }
    }

    private CodeMessage findResources(ClassLoader loader, String name, boolean every) throws IOException {
        if (!isPlainName(name)) {
            return new Missing(true);
        }
        List<Resource> found = new ArrayList<>();
        for (URL url : every
                ? Collections.list(loader.getResources(name))
                : Collections.singletonList(loader.getResource(name))) {
            if (url != null && !url.getProtocol().equals("jrt")) {
                found.add(loaders.served(ownerOf(url, name, loader)).roots.resource(url, name));
            }
        }
        return found.isEmpty() ? missing(name) : new FoundResources(found);
    }

    /** The highest loader that has the resource, so that its children share one copy of the jar. */
    private static ClassLoader ownerOf(URL url, String name, ClassLoader loader) throws IOException {
        ClassLoader owner = loader;
        while (texts(owner.getParent(), name).contains(url.toString())) {
            owner = owner.getParent();
        }
        return owner;
    }

    private static List<String> texts(@Nullable ClassLoader loader, String name) throws IOException {
        return loader == null || ClassLoaders.isOfJdk(loader)
                ? List.of()
                : Collections.list(loader.getResources(name)).stream()
                        .map(URL::toString)
                        .toList();
    }

    /** Some loaders resolve a name as a URL, so nothing that could be read as one, or as a way upward, is passed on. */
    private static boolean isPlainName(String name) {
        return !name.startsWith("/")
                && !List.of(name.split("/", -1)).contains("..")
                && name.chars().noneMatch(c -> c < ' ' || c == '\\' || c == ':')
                && !name.matches("(?i).*%(2[5ef]|5c).*");
    }

    private static Missing missing(String resource) {
        return new Missing(
                !isPlainName(resource) || CodeEndpoint.class.getClassLoader().getResource(resource) != null);
    }

    /** A fat jar is left out if its parts are listed, or a scanner would find their contents twice. */
    private FoundResources findRoots(ClassLoader loader) throws IOException {
        List<String> nested = new ArrayList<>();
        List<Resource> found = new ArrayList<>();
        for (ClassLoader level = loader; !ClassLoaders.isOfJdk(level); level = level.getParent()) {
            for (URL entry : entriesOf(level)) {
                if (entry.getProtocol().equals("jar")) {
                    nested.add(entry.getPath());
                }
                Resource root = rootAt(entry, loaders.served(level).roots);
                if (root != null
                        && (!entry.getProtocol().equals("file")
                                || nested.stream().noneMatch(part -> isWithin(part, entry)))) {
                    found.add(root);
                }
            }
        }
        return new FoundResources(found);
    }

    private static @Nullable Resource rootAt(URL entry, ServedRoots roots) throws IOException {
        if (entry.getPath().endsWith("/")) {
            return roots.within(entry, "");
        }
        ServedRoot root = roots.at(entry);
        return root == null ? null : new Resource(root.description(), "");
    }

    private static boolean isWithin(String part, URL jar) {
        return part.contains(jar.getPath() + "!") || part.contains(jar.getPath() + "/!");
    }

    private static List<URL> entriesOf(ClassLoader loader) throws IOException {
        List<URL> entries = new ArrayList<>();
        if (loader instanceof URLClassLoader listed) {
            entries.addAll(List.of(listed.getURLs()));
        } else if (loader == Code.SYSTEM.loader()) {
            for (File entry : FileIdentity.classPath()) {
                entries.add(entry.toURI().toURL());
            }
        }
        return entries;
    }
}
