package io.dispatchery.client.io;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystemAlreadyExistsException;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.Path;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** Makes paths on any file system. */
public final class FilePaths {
    /** A provider keeps its clients and connections, so each class of them is made once. */
    private static final ClassValue<FileSystemProvider> PROVIDERS = new ClassValue<>() {
        @Override
        protected FileSystemProvider computeValue(Class<?> type) {
            try {
                return (FileSystemProvider) type.getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new DispatcheryException("cannot start the file system provider " + type.getName(), e);
            }
        }
    };

    private FilePaths() {}

    /**
     * The path that a URI such as {@code s3://bucket/logs/} names. Unlike {@link Path#of(URI)}, it also finds a provider
     * that only this thread's context class loader has, as in a submitted jar, and opens the file system if need be.
     */
    public static Path of(URI uri) {
        FileSystemProvider provider = provider(uri);
        try {
            return provider.getPath(uri);
        } catch (FileSystemNotFoundException notOpen) {
            try {
                provider.newFileSystem(uri, Map.of());
            } catch (FileSystemAlreadyExistsException e) {
                // Another thread has opened it.
            } catch (IOException e) {
                throw new DispatcheryException("cannot open the file system of " + uri + ": " + e, e);
            }
            return provider.getPath(uri);
        }
    }

    private static FileSystemProvider provider(URI uri) {
        String scheme = uri.getScheme();
        if (scheme == null) {
            throw new IllegalArgumentException(uri + " has no scheme; name a local file with Path.of");
        }
        List<Class<?>> installed = new ArrayList<>();
        for (FileSystemProvider provider : FileSystemProvider.installedProviders()) {
            if (provider.getScheme().equalsIgnoreCase(scheme)) {
                return provider;
            }
            installed.add(provider.getClass());
        }
        return ServiceLoader.load(FileSystemProvider.class).stream()
                .filter(found -> !installed.contains(found.type()))
                .map(found -> PROVIDERS.get(found.type()))
                .filter(provider -> provider.getScheme().equalsIgnoreCase(scheme))
                .findFirst()
                .orElseThrow(() -> new PermanentFailureException("no java.nio.file provider for " + scheme
                        + " is on the class path; add one to the job's jars"));
    }
}
