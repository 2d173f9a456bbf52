package io.dispatchery.core.code;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.core.code.CodeMessage.FindClass;
import io.dispatchery.core.code.CodeMessage.FindResources;
import io.dispatchery.core.code.CodeMessage.FindRoots;
import io.dispatchery.core.code.CodeMessage.FoundClass;
import io.dispatchery.core.code.CodeMessage.FoundResources;
import io.dispatchery.core.code.CodeMessage.Missing;
import io.dispatchery.core.code.CodeMessage.Resource;
import io.dispatchery.core.jar.ClassLoaders;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarEntry;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/**
 * Stands for one of the driver's class loaders in an executor process. It gives, in this order, the classes of the JDK,
 * those of Dispatchery, what the driver's loader gives, and what only the executor's class path has. A class is defined
 * by the mirror of the loader that defines it on the driver, so loaders share here what they share there.
 */
final class MirrorLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final long id;
    private final Mirrors mirrors;

    /** The driver's answers, "none" included. The keys are no records, whose first hash takes tens of milliseconds. */
    private final Map<String, CodeMessage> answers = new ConcurrentHashMap<>();

    /** The questions that were sent before their classes were needed, by the classes' names. */
    private final Map<String, CompletableFuture<CodeMessage>> askedAhead = new ConcurrentHashMap<>();

    MirrorLoader(long id, Mirrors mirrors) {
        super(new URL[0], getPlatformClassLoader());
        this.id = id;
        this.mirrors = mirrors;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> shared = mirrors.sharedClasses.find(name);
        if (shared != null) {
            return shared;
        }
        try {
            CodeMessage answer = askForClass(name);
            if (!(answer instanceof FoundClass found)) {
                return findOnExecutor(name, (Missing) answer);
            }
            if (found.place() != null && !mirrors.roots.has(found.place())) {
                throw new ClassNotFoundException(name + " is only in a part of its jar that is for another Java");
            }
            if (!found.variable().isEmpty()) {
                JShell.refuseToSnippet(found.variable());
            }
            ClassLoader definer = found.definer() == id ? this : mirrors.loader(found.definer());
            return definer instanceof MirrorLoader mirror
                    ? mirror.define(name, found.place(), found.bytes())
                    : definer.loadClass(name);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** An early failure or "none" does not count, since the driver may have the class by now. */
    private CodeMessage askForClass(String name) {
        CompletableFuture<CodeMessage> early = askedAhead.get(name);
        return early != null
                        && early.exceptionally(failure -> new Missing(false)).join() instanceof FoundClass found
                ? found
                : ask(new FindClass(id, name), "the class " + name);
    }

    /** Asks for all the classes that this one names at once, where each would later cost a round trip of its own. */
    private void askAhead(String definedName, byte[] classFile) {
        for (String name : ClassReferences.of(classFile)) {
            if (!name.startsWith("java.")
                    && !name.equals(definedName)
                    && !askedAhead.containsKey(name)
                    && findLoadedClass(name) == null) {
                var unused = askedAhead.put(name, mirrors.client.send(new FindClass(id, name)));
            }
        }
    }

    private Class<?> findOnExecutor(String name, Missing missing) throws ClassNotFoundException, IOException {
        String file = ClassLoaders.fileOf(name);
        List<Resource> versioned = mirrors.roots.versionedEntries(id, file);
        if (!versioned.isEmpty()) {
            return define(name, versioned.get(0), new byte[0]);
        }
        // It is defined here, so that it uses the job's libraries and not the executor's.
        try (InputStream in = missing.hidden() ? null : mirrors.own.getResourceAsStream(file)) {
            if (in == null) {
                throw new ClassNotFoundException(name);
            }
            return define(name, null, in.readAllBytes());
        }
    }

    /** With no bytes, they are read from the jar. */
    Class<?> define(String name, @Nullable Resource place, byte[] bytes) throws IOException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> known = findLoadedClass(name);
            if (known != null) {
                return known;
            }
            LocalRoot root = place == null ? null : mirrors.roots.of(place.root());
            byte[] content = bytes;
            CodeSigner[] signers = null;
            if (place != null && root instanceof LocalJar jar) {
                JarEntry entry = jar.entry(place.path());
                try (InputStream in = jar.jar().getInputStream(entry)) {
                    content = in.readAllBytes();
                }
                signers = entry.getCodeSigners();
                definePackageOf(name, jar);
            }
            if (root != null && mirrors.isDriverFar()) {
                askAhead(name, content);
            }
            CodeSource source = root == null ? null : new CodeSource(root.location(), signers);
            return defineClass(name, content, 0, content.length, source);
        }
    }

    private void definePackageOf(String className, LocalJar jar) throws IOException {
        String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
        Manifest manifest = jar.jar().getManifest();
        if (manifest != null && !name.isEmpty() && getDefinedPackage(name) == null) {
            try {
                definePackage(name, manifest, jar.location());
            } catch (IllegalArgumentException ignored) {
                // Another thread has just defined it.
            }
        }
    }

    @Override
    public @Nullable URL findResource(String name) {
        try {
            List<URL> found = find(name, false);
            return found.isEmpty() ? null : found.get(0);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        return Collections.enumeration(find(name, true));
    }

    private List<URL> find(String name, boolean every) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Resource resource : onDriver(name, every)) {
            urls.add(mirrors.roots.of(resource.root()).urlOf(resource.path()));
        }
        return urls.isEmpty() && askFor(name, every) instanceof Missing missing && !missing.hidden()
                ? Collections.list(mirrors.own.getResources(name))
                : urls;
    }

    /** What the driver's loader would give if it ran on this Java. */
    private List<Resource> onDriver(String name, boolean every) throws IOException {
        if (!(askFor(name, every) instanceof FoundResources found)) {
            return mirrors.roots.versionedEntries(id, name);
        }
        List<Resource> present = new ArrayList<>();
        for (Resource resource : found.resources()) {
            if (mirrors.roots.has(resource)) {
                present.add(resource);
            }
        }
        return present;
    }

    /** Reads from the jar that is open, since its path may have another build by now. */
    @Override
    public @Nullable InputStream getResourceAsStream(String name) {
        try {
            List<Resource> found = getParent().getResource(name) == null ? onDriver(name, false) : List.of();
            return found.isEmpty()
                    ? super.getResourceAsStream(name)
                    : mirrors.roots.of(found.get(0).root()).open(found.get(0).path());
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** Fetches all that the driver's loader and its parents list, for a library that scans the class path. */
    @Override
    public URL[] getURLs() {
        try {
            List<URL> urls = new ArrayList<>();
            for (Resource root : ((FoundResources) ask(new FindRoots(id), "its class path")).resources()) {
                urls.add(mirrors.roots.of(root.root()).whole());
            }
            return urls.toArray(URL[]::new);
        } catch (IOException e) {
            throw unreadable("the class path", e);
        }
    }

    private CodeMessage askFor(String resource, boolean every) {
        return ask(new FindResources(id, resource, every), (every ? "every resource " : "the resource ") + resource);
    }

    private CodeMessage ask(CodeMessage question, String subject) {
        CodeMessage answer = answers.get(subject);
        if (answer == null) {
            answer = mirrors.client.ask(question, subject);
            answers.put(subject, answer);
        }
        return answer;
    }

    private static DispatcheryException unreadable(String name, IOException cause) {
        return new DispatcheryException("cannot read " + name + " on this executor: " + cause, cause);
    }
}
