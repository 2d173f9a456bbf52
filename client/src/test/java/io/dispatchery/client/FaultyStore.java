package io.dispatchery.client;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The local disk under the scheme {@code faulty}. It cannot rename, and a test can make any operation fail. */
public final class FaultyStore extends FileSystemProvider {
    /** Is told the name of each operation before it happens. */
    interface Faults {
        void before(String operation) throws IOException;
    }

    static final Faults NONE = operation -> {};
    static volatile Faults faults = NONE;

    private static final FileSystem DISK = FileSystems.getDefault();
    private static final FileSystem STORE = new Store();

    static Path pathOf(Path local) {
        return (Path) Proxy.newProxyInstance(
                FaultyStore.class.getClassLoader(), new Class<?>[] {Path.class}, new Wrapped(local));
    }

    private static Path local(Path path) {
        return path instanceof Proxy ? ((Wrapped) Proxy.getInvocationHandler(path)).local : path;
    }

    private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private record Wrapped(Path local) implements InvocationHandler {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
            if (method.getName().equals("getFileSystem")) {
                return STORE;
            } else if (method.getName().equals("toUri")) {
                return URI.create("faulty://" + local.toUri().getRawPath());
            } else if (arguments != null && arguments[0] instanceof Path other) {
                arguments[0] = FaultyStore.local(other);
            }
            Object result = call(local, method, arguments);
            return result instanceof Path path ? pathOf(path) : result;
        }
    }

    @Override
    public String getScheme() {
        return "faulty";
    }

    @Override
    public Path getPath(URI uri) {
        return pathOf(Path.of(uri.getPath()));
    }

    @Override
    public SeekableByteChannel newByteChannel(
            Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) throws IOException {
        faults.before("open");
        SeekableByteChannel channel = Files.newByteChannel(local(path), options);
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().equals("read") || method.getName().equals("write")) {
                faults.before(method.getName());
            }
            return call(channel, method, arguments);
        };
        return (SeekableByteChannel) Proxy.newProxyInstance(null, new Class<?>[] {SeekableByteChannel.class}, handler);
    }

    @Override
    public DirectoryStream<Path> newDirectoryStream(Path directory, DirectoryStream.Filter<? super Path> filter)
            throws IOException {
        faults.before("list");
        List<Path> entries;
        try (Stream<Path> all = Files.list(local(directory))) {
            entries = all.map(FaultyStore::pathOf).toList();
        }
        return new DirectoryStream<>() {
            @Override
            public Iterator<Path> iterator() {
                return entries.iterator();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void createDirectory(Path directory, FileAttribute<?>... attributes) throws IOException {
        faults.before("create");
        Files.createDirectory(local(directory));
    }

    @Override
    public void delete(Path path) throws IOException {
        faults.before("delete");
        Files.delete(local(path));
    }

    @Override
    public void copy(Path source, Path target, CopyOption... options) throws IOException {
        faults.before("copy");
        Files.copy(local(source), local(target), options);
    }

    @Override
    public <A extends BasicFileAttributes> A readAttributes(Path path, Class<A> type, LinkOption... options)
            throws IOException {
        faults.before("stat");
        return Files.readAttributes(local(path), type, options);
    }

    @Override
    public void checkAccess(Path path, AccessMode... modes) throws IOException {
        DISK.provider().checkAccess(local(path), modes);
    }

    @Override
    public FileSystem getFileSystem(URI uri) {
        return STORE;
    }

    @Override
    public void move(Path source, Path target, CopyOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileSystem newFileSystem(URI uri, Map<String, ?> env) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isSameFile(Path path, Path other) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isHidden(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public FileStore getFileStore(Path path) {
        throw new UnsupportedOperationException();
    }

    @Override
    public <V extends FileAttributeView> V getFileAttributeView(Path path, Class<V> type, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, Object> readAttributes(Path path, String attributes, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void setAttribute(Path path, String attribute, Object value, LinkOption... options) {
        throw new UnsupportedOperationException();
    }

    private static final class Store extends FileSystem {
        @Override
        public FileSystemProvider provider() {
            return PROVIDER;
        }

        private static final FileSystemProvider PROVIDER = new FaultyStore();

        @Override
        public Path getPath(String first, String... more) {
            return pathOf(DISK.getPath(first, more));
        }

        @Override
        public Set<String> supportedFileAttributeViews() {
            return Set.of("basic");
        }

        @Override
        public void close() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isOpen() {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean isReadOnly() {
            throw new UnsupportedOperationException();
        }

        @Override
        public String getSeparator() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Iterable<Path> getRootDirectories() {
            throw new UnsupportedOperationException();
        }

        @Override
        public Iterable<FileStore> getFileStores() {
            throw new UnsupportedOperationException();
        }

        @Override
        public PathMatcher getPathMatcher(String pattern) {
            throw new UnsupportedOperationException();
        }

        @Override
        public UserPrincipalLookupService getUserPrincipalLookupService() {
            throw new UnsupportedOperationException();
        }

        @Override
        public WatchService newWatchService() {
            throw new UnsupportedOperationException();
        }
    }
}
