package io.dispatchery.core.store;

import com.google.auto.service.AutoService;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The store {@code shared}: blocks are files in a directory that every executor sees, and outlive their writer. */
@AutoService(BlockStore.Provider.class)
public final class SharedStoreProvider implements BlockStore.Provider {
    public static final Setting<String> DIRECTORY = Setting.text(
            "store.dir", "", "For the store `shared`: an absolute path that is one directory on every machine.");

    @Override
    public String name() {
        return "shared";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(DIRECTORY);
    }

    @Override
    public boolean isShared() {
        return true;
    }

    /**
     * The driver can delete the files of executors under another account only from a directory that is its own and that they
     * may write in. Only they can find it: it is below a random name, in a directory that others cannot list.
     */
    @Override
    public Map<String, String> prepare(PluginContext context) {
        Path root = absoluteRoot(context);
        if (!isPosix(root)) {
            return Map.of();
        }
        Path outer = root.resolve(directoryName(context));
        Path hidden = outer.resolve(UUID.randomUUID().toString());
        try {
            Files.createDirectories(root);
            createDirectory(outer, "rwx--x--x");
            createDirectory(hidden, "rwx--x--x");
            createDirectory(hidden.resolve(directoryName(context)), "rwxrwxrwx");
            return Map.of(DIRECTORY.key(), hidden.toString());
        } catch (IOException e) {
            // Only the executors need to reach the store, and they say so if they cannot.
            return Map.of();
        }
    }

    private static void createDirectory(Path directory, String permissions) throws IOException {
        Files.setPosixFilePermissions(Files.createDirectory(directory), PosixFilePermissions.fromString(permissions));
    }

    private static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    @Override
    public BlockStore create(BlockStore.Context context) throws IOException {
        Path root = absoluteRoot(context);
        Path directory = Files.createDirectories(root).resolve(directoryName(context));
        if (isPosix(root)) {
            Files.createDirectories(
                    directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } else {
            Files.createDirectories(directory);
        }
        return new SharedStore(directory);
    }

    @Override
    public void cleanUp(PluginContext context) throws IOException {
        Path directory = root(context).resolve(directoryName(context));
        if (directory.isAbsolute() && Files.exists(directory)) {
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private static Path absoluteRoot(PluginContext context) {
        Path root = root(context);
        if (!root.isAbsolute()) {
            throw new DispatcheryException("the store \"shared\" needs a directory that every executor sees, but "
                    + DIRECTORY.key() + " is \"" + root + "\"; set it to an absolute path");
        }
        return root;
    }

    private static Path root(PluginContext context) {
        return Path.of(context.settings().get(DIRECTORY));
    }

    private static String directoryName(PluginContext context) {
        return "blocks-" + context.applicationId();
    }
}
