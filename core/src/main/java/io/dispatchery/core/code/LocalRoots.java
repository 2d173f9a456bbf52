package io.dispatchery.core.code;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.core.code.CodeMessage.ListedFile;
import io.dispatchery.core.code.CodeMessage.Resource;
import io.dispatchery.core.code.CodeMessage.Root;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.core.host.Teardown;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings the driver's jars and directories to an executor. It uses the very same file if it can see it, or else an
 * equal jar of its own, and only otherwise a download. Thread-safe.
 */
final class LocalRoots {
    private final CodeClient client;
    private final Supplier<Path> scratch;
    private final String cacheDirectory;
    private final Map<String, Slot> slots = new ConcurrentHashMap<>();

    LocalRoots(CodeClient client, Supplier<Path> scratch, String cacheDirectory) {
        this.client = client;
        this.scratch = scratch;
        this.cacheDirectory = cacheDirectory;
    }

    LocalRoot of(Root root) throws IOException {
        return slots.computeIfAbsent(root.key(), key -> new Slot(root)).get();
    }

    /** False if the driver has it in a part of a multi-release jar that is for a later Java than this. */
    boolean has(Resource resource) throws IOException {
        return !resource.root().jar() || !(of(resource.root()) instanceof LocalJar jar) || jar.has(resource.path());
    }

    /** What the multi-release jars that are here have for this Java in particular, which the driver's may not see. */
    List<Resource> versionedEntries(long owner, String path) {
        List<Resource> found = new ArrayList<>();
        for (Slot slot : slots.values()) {
            if (slot.root.owner() == owner && slot.local instanceof LocalJar jar && jar.hasVersioned(path)) {
                found.add(new Resource(slot.root, path));
            }
        }
        return found;
    }

    /** Closes and deletes the files of one loader. */
    void release(long owner) {
        try (Teardown teardown = new Teardown()) {
            for (Slot slot : List.copyOf(slots.values())) {
                if (slot.root.owner() == owner && slots.remove(slot.root.key(), slot)) {
                    teardown.then(slot);
                }
            }
        }
    }

    void releaseAll() {
        slots.values().forEach(slot -> release(slot.root.owner()));
    }

    /** One root, which the first thread that needs it fetches. */
    private final class Slot implements AutoCloseable {
        final Root root;
        private final Scratch copies = new Scratch(scratch, "code-");
        volatile @Nullable LocalRoot local;

        Slot(Root root) {
            this.root = root;
        }

        synchronized LocalRoot get() throws IOException {
            LocalRoot known = local;
            if (known == null) {
                known = inPlace();
                if (known == null) {
                    known = root.jar()
                            ? LocalJar.open(equalJar(), this::restoreJar)
                            : new LocalDirectory(root, () -> copies.get().toFile(), client);
                }
                local = known;
            }
            return known;
        }

        private @Nullable LocalRoot inPlace() throws IOException {
            File file = new File(root.location());
            if (!FileIdentity.stamp(file).equals(root.stamp())) {
                return null;
            }
            LocalRoot opened = root.jar() ? LocalJar.open(file, null) : new LocalDirectory(root, () -> file, null);
            if (FileIdentity.stamp(file).equals(root.stamp())) {
                return opened;
            }
            // It was replaced between the look and the opening.
            opened.close();
            return null;
        }

        private synchronized void restoreJar() throws IOException {
            var unused = equalJar();
        }

        /** A file is trusted only if it has the hash that the driver gave, so a damaged or planted one is replaced. */
        private File equalJar() throws IOException {
            ListedFile wanted = client.list(new Resource(root, "")).get(0);
            for (File own : FileIdentity.classPath()) {
                if (matches(own, wanted)) {
                    return own;
                }
            }
            Path directory = cacheDirectory.isEmpty() ? copies.get() : cacheFor(wanted);
            File copy = directory.resolve(new File(root.location()).getName()).toFile();
            if (!matches(copy, wanted)) {
                client.download(root, wanted, copy);
            }
            return copy;
        }

        @Override
        public void close() throws IOException {
            try (copies) {
                LocalRoot known = local;
                if (known != null) {
                    known.close();
                }
            }
        }
    }

    private Path cacheFor(ListedFile jar) {
        try {
            return Files.createDirectories(Path.of(cacheDirectory, jar.hash()).toAbsolutePath());
        } catch (IOException e) {
            throw new DispatcheryException(
                    "cannot keep a jar in " + cacheDirectory + ": " + e + "; check the setting "
                            + CodeSettings.CACHE_DIRECTORY.key(),
                    e);
        }
    }

    private static boolean matches(File file, ListedFile wanted) throws IOException {
        return file.isFile()
                && file.canRead()
                && file.length() == wanted.size()
                && FileIdentity.hash(file).equals(wanted.hash());
    }
}
