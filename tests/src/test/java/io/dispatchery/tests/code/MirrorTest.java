package io.dispatchery.tests.code;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.code.DriverCode;
import io.dispatchery.core.code.DriverLoaders;
import io.dispatchery.core.code.Mirrors;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.testkit.contract.TestContext;
import io.dispatchery.tests.support.Await;
import io.dispatchery.transport.local.LocalTransportProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An executor's view of the driver's loaders. Where a test is "remote", the executor cannot see the driver's files. */
class MirrorTest {
    private static final ClassLoader OWN = MirrorTest.class.getClassLoader();
    private static final String ANSWER = """
            package app;
            public class Answer implements java.util.function.IntSupplier {
                public int getAsInt() { return Helper.value(); }
            }""";

    private static Path current;
    private static Path older;

    @TempDir
    Path directory;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private final List<RpcPeer> connections = new CopyOnWriteArrayList<>();
    private final AtomicBoolean unreachable = new AtomicBoolean();
    private long roundTripNanos;
    private DriverLoaders loaders;
    private RpcNode executor;
    private URI address;
    private Path scratch;

    @BeforeAll
    static void compile(@TempDir Path builds) throws IOException {
        current = build(builds, 42);
        older = build(builds, 41);
    }

    private static Path build(Path builds, int value) throws IOException {
        String helper = "package app; class Helper { static int value() { return " + value + "; } }";
        return UserCode.compile(builds, Map.of("app/Answer.java", ANSWER, "app/Helper.java", helper), "-g");
    }

    @BeforeEach
    void startDriver() throws Exception {
        scratch = Files.createDirectory(directory.resolve("scratch"));
        Path driverScratch = Files.createDirectory(directory.resolve("driver"));
        LocalTransportProvider transport = new LocalTransportProvider();
        TestContext context = TestContext.of(directory, Map.of());
        Secret secret = Secret.random();
        loaders = own(new DriverLoaders(OWN, () -> driverScratch, true));
        RpcNode driver = own(new RpcNode(transport.create(context), secret, context.settings()));
        executor = own(new RpcNode(transport.create(context), secret, context.settings()));
        loaders.serve(driver);
        address = driver.listen("127.0.0.1", 0);
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    private <T extends AutoCloseable> T own(T closeable) {
        opened.push(closeable);
        return closeable;
    }

    private URLClassLoader with(Path... entries) throws IOException {
        return own(UserCode.loader(OWN, entries));
    }

    private Mirrors newExecutor(ClassLoader classPath, Map<String, String> settings) {
        return own(new Mirrors(
                classPath,
                DriverCode.of(loaders, List.of()),
                () -> {
                    if (unreachable.get() || Thread.currentThread().isInterrupted()) {
                        throw new DispatcheryException("no route");
                    }
                    RpcPeer peer = executor.connect(address).join();
                    connections.add(peer);
                    return peer;
                },
                () -> roundTripNanos,
                TestContext.of(directory, settings).settings(),
                () -> scratch));
    }

    private ClassLoader mirror(ClassLoader onDriver) {
        return newExecutor(OWN, Map.of()).loader(idOf(onDriver));
    }

    private long idOf(ClassLoader onDriver) {
        opened.push(onDriver::getName);
        return loaders.codeOf(onDriver).id();
    }

    /** The driver knows the root, whose path then leads to an equal file or directory and no longer to the same. */
    private long idOfRemote(Path root) throws IOException {
        long id = idOf(with(root));
        Path original = Files.move(root, root.resolveSibling(root.getFileName() + "-" + id));
        try (Stream<Path> all = Files.walk(original)) {
            for (Path path : all.toList()) {
                Files.copy(path, root.resolve(original.relativize(path)));
            }
        }
        return id;
    }

    private ClassLoader mirror(Path root, boolean remote) throws IOException {
        return remote ? newExecutor(OWN, Map.of()).loader(idOfRemote(root)) : mirror(with(root));
    }

    private void replace(Path jar, Path content) throws IOException {
        Files.move(Files.copy(content, directory.resolve("next")), jar, StandardCopyOption.ATOMIC_MOVE);
    }

    private Path copyOf(Path classes) throws IOException {
        Path copy = Files.createTempDirectory(directory, "classes");
        for (String name : List.of("Answer", "Helper")) {
            Path file = Files.createDirectories(copy.resolve("app")).resolve(name + ".class");
            Files.copy(classes.resolve("app/" + name + ".class"), file);
        }
        return copy;
    }

    private static int answer(ClassLoader loader) throws ReflectiveOperationException {
        return UserCode.<IntSupplier>create(loader, "app.Answer").getAsInt();
    }

    private static byte[] read(URL url) throws IOException {
        try (InputStream in = url.openStream()) {
            return in.readAllBytes();
        }
    }

    @Test
    void farDriverIsAskedForTheClassesThatAClassNamesBeforeTheyAreNeeded() throws Exception {
        roundTripNanos = 40_000_000;
        Set<String> asked = ConcurrentHashMap.newKeySet();
        ClassLoader onDriver = own(new URLClassLoader(new URL[] {current.toUri().toURL()}, OWN) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                asked.add(name);
                return super.findClass(name);
            }
        });
        ClassLoader mirror = mirror(onDriver);

        mirror.loadClass("app.Answer");

        Await.until(() -> asked.contains("app.Helper"), "the question for the helper");
        assertThat(answer(mirror)).isEqualTo(42);
    }

    private static List<Path> filesUnder(Path top) throws IOException {
        try (Stream<Path> all = Files.walk(top)) {
            return all.filter(Files::isRegularFile).toList();
        }
    }

    @Test
    void executorWithTheDriversClassPathOpensNoConnection() throws Exception {
        assertThat(mirror(OWN)).isSameAs(OWN);
        assertThat(connections).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void classFromAJarHasItsVersionAndACodeSource(boolean remote) throws Exception {
        Path jar = UserCode.jar(copyOf(current), "Implementation-Version: 1.2.3");
        ClassLoader loader = mirror(jar, remote);

        Class<?> type = loader.loadClass("app.Answer");
        Path source =
                Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());

        assertThat(answer(loader)).isEqualTo(42);
        assertThat(type.getPackage().getImplementationVersion()).isEqualTo("1.2.3");
        assertThat(source).hasFileName(jar.getFileName().toString()).hasSameBinaryContentAs(jar);
        assertThat(filesUnder(scratch)).isEqualTo(remote ? List.of(source) : List.of());
        assertThatThrownBy(() -> loader.loadClass("app.Nowhere"))
                .isInstanceOf(ClassNotFoundException.class)
                .hasMessageContaining("app.Nowhere");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void directoryOfResourcesCanBeListed(boolean remote) throws Exception {
        Path root = copyOf(current);
        UserCode.write(root, "db/migration/V1 é.sql", "one");
        UserCode.write(root, "db/migration/old/V0.sql", "none");
        Path jar = UserCode.jar(root);

        URL inDirectory = mirror(root, remote).getResources("db/migration").nextElement();
        URL inJar = mirror(jar, remote).getResources("db/migration").nextElement();

        assertThat(Path.of(inDirectory.toURI()).toFile().list()).containsExactlyInAnyOrder("V1 é.sql", "old");
        assertThat(inDirectory.toString()).endsWith("/db/migration");
        try (var entries = ((JarURLConnection) inJar.openConnection()).getJarFile()) {
            assertThat(entries.getEntry("db/migration/old/V0.sql")).isNotNull();
        }
    }

    @Test
    void urlRelativeToAResourceLeadsToItsNeighbour() throws Exception {
        Path root = copyOf(current);
        UserCode.write(root, "xsd/main.xsd", "main");
        UserCode.write(root, "shared/types.xsd", "types");

        for (Path entry : List.of(UserCode.jar(root), root)) {
            URL main = mirror(entry, true).getResource("xsd/main.xsd");
            assertThat(read(new URL(main, "../shared/types.xsd"))).asString().isEqualTo("types");
        }
    }

    @Test
    void onlyWhatIsAskedForLeavesADirectory() throws Exception {
        Path root = copyOf(current);
        UserCode.write(root, ".ssh/key", "private");
        UserCode.write(root, "payroll.csv", "private");
        ClassLoader loader = mirror(root, true);

        assertThat(answer(loader)).isEqualTo(42);
        assertThat(filesUnder(scratch)).isEmpty();

        URL[] scanned = ((URLClassLoader) loader).getURLs();
        assertThat(Path.of(scanned[0].toURI()).toFile().list()).containsExactlyInAnyOrder("app", "payroll.csv");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1 << 20, (2 << 20), (3 << 20) + 1})
    void resourceOfAnySizeArrivesWholeAndOnlyOnce(int size) throws Exception {
        byte[] content = new byte[size];
        new Random(1).nextBytes(content);
        Path root = copyOf(current);
        Files.write(root.resolve("a model #1.bin"), content);

        for (Path entry : List.of(UserCode.jar(root), root)) {
            unreachable.set(false);
            ClassLoader loader = mirror(entry, true);
            assertThat(read(loader.getResource("a model #1.bin"))).isEqualTo(content);

            unreachable.set(true);
            connections.forEach(peer -> peer.disconnect("cut"));
            assertThat(loader.getResourceAsStream("a model #1.bin")).hasBinaryContent(content);
        }
    }

    @Test
    void nameCannotLeaveTheLoader() throws Exception {
        Path canary = UserCode.write(directory, "canary", "private");
        Path root = UserCode.write(directory, "root/sub/inside", "public")
                .getParent()
                .getParent();
        ClassLoader careless = new ClassLoader(null) {
            @Override
            protected URL findResource(String name) {
                try {
                    return new URL(root.toUri().toURL(), name);
                } catch (IOException e) {
                    return null;
                }
            }
        };
        ClassLoader loader = mirror(careless);

        assertThat(read(loader.getResource("sub/inside"))).asString().isEqualTo("public");
        for (String name : List.of(
                "../canary",
                "sub/../../canary",
                "%2e%2e/canary",
                canary.toString(),
                canary.toUri().toString())) {
            assertThat(loader.getResource(name)).as(name).isNull();
        }
    }

    @Test
    void interruptedThreadLoadsClassesAndKeepsItsInterrupt() throws Exception {
        ClassLoader loader = mirror(UserCode.jar(copyOf(current)), true);

        Thread.currentThread().interrupt();
        try {
            assertThat(answer(loader)).isEqualTo(42);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void classThatCouldNotBeFetchedOnceIsFetchedLater() throws Exception {
        IntSupplier answer = UserCode.create(mirror(with(current)), "app.Answer");

        unreachable.set(true);
        connections.get(0).disconnect("cut");
        assertThatThrownBy(answer::getAsInt).hasMessageContaining("app.Helper");

        unreachable.set(false);
        assertThat(answer.getAsInt()).isEqualTo(42);
    }

    @Test
    void cacheDirectoryServesLaterExecutorsByContentAndIsNotTrusted() throws Exception {
        Path cache = directory.resolve("cache");
        Map<String, String> cached = Map.of("code.cache.dir", cache.toString());
        Path jar = UserCode.jar(copyOf(current));
        long id = idOfRemote(jar);

        assertThat(answer(newExecutor(OWN, cached).loader(id))).isEqualTo(42);
        long firstTime = connections.get(0).bytesReceived();
        assertThat(answer(newExecutor(OWN, cached).loader(id))).isEqualTo(42);
        assertThat(connections.get(1).bytesReceived()).isLessThanOrEqualTo(firstTime - Files.size(jar));

        for (Path file : filesUnder(cache)) {
            Files.write(file, new byte[(int) Files.size(file)]);
        }
        assertThat(answer(newExecutor(OWN, cached).loader(id))).isEqualTo(42);
    }

    @Test
    void driversBuildWinsOverTheExecutors() throws Exception {
        assertThat(answer(newExecutor(with(older), Map.of()).loader(idOf(with(current)))))
                .isEqualTo(42);
    }

    @Test
    void classThatOnlyTheExecutorHasUsesTheJobsClasses() throws Exception {
        Path helperOnly = copyOf(current);
        Files.delete(helperOnly.resolve("app/Answer.class"));

        assertThat(answer(newExecutor(with(older), Map.of()).loader(idOf(with(helperOnly)))))
                .isEqualTo(42);
    }

    @Test
    void whatALoaderHidesOnTheDriverIsHiddenOnTheExecutor() throws Exception {
        ClassLoader loader = mirror(own(UserCode.loader(ClassLoader.getPlatformClassLoader(), current)));

        assertThatThrownBy(() -> loader.loadClass(Test.class.getName())).isInstanceOf(ClassNotFoundException.class);
        assertThat(loader.resources("META-INF/services/org.slf4j.spi.SLF4JServiceProvider"))
                .isEmpty();
    }

    @Test
    void loadersShareWhatTheyShareOnTheDriver() throws Exception {
        URLClassLoader parent = with(older);
        ClassLoader plain = own(UserCode.loader(parent, current));
        ClassLoader childFirst =
                own(new URLClassLoader(new URL[] {current.toUri().toURL()}, parent) {
                    @Override
                    protected synchronized Class<?> loadClass(String name, boolean resolve)
                            throws ClassNotFoundException {
                        Class<?> known = findLoadedClass(name);
                        return known != null
                                ? known
                                : name.startsWith("app.") ? findClass(name) : super.loadClass(name, resolve);
                    }
                });
        Mirrors mirrors = newExecutor(OWN, Map.of());

        assertThat(mirrors.loader(idOf(plain)).loadClass("app.Answer"))
                .isSameAs(mirrors.loader(idOf(parent)).loadClass("app.Answer"));
        assertThat(answer(mirrors.loader(idOf(plain)))).isEqualTo(41);
        assertThat(answer(mirrors.loader(idOf(childFirst)))).isEqualTo(42);
    }

    @Test
    void jarThatIsReplacedStillServesItsOldLoader() throws Exception {
        Path jar = UserCode.jar(copyOf(older));
        long before = idOf(with(jar));
        replace(jar, UserCode.jar(copyOf(current)));
        long after = idOf(with(jar));
        Mirrors mirrors = newExecutor(OWN, Map.of());

        assertThat(answer(mirrors.loader(after))).isEqualTo(42);
        assertThat(answer(mirrors.loader(before))).isEqualTo(41);
    }

    @Test
    void jarThatIsWrittenToUnderItsLoaderIsNamed() throws Exception {
        Path jar = UserCode.jar(copyOf(older));
        URLClassLoader onDriver = with(jar);
        assertThat(answer(onDriver)).isEqualTo(41);
        ClassLoader loader = mirror(onDriver);

        Files.write(jar, Files.readAllBytes(UserCode.jar(copyOf(current), "Built-By: another")));

        assertThatThrownBy(() -> answer(loader)).hasMessageContainingAll(jar.toString(), "changed on the driver");
    }

    @Test
    void releaseDeletesTheCopiesAndTheLoaderStillWorks() throws Exception {
        long id = idOfRemote(UserCode.jar(copyOf(current)));
        Mirrors mirrors = newExecutor(OWN, Map.of());
        Class<?> type = mirrors.loader(id).loadClass("app.Answer");

        mirrors.release(id);

        assertThat(scratch).isEmptyDirectory();
        assertThat(mirrors.loader(id).loadClass("app.Answer")).isSameAs(type);
        assertThat(answer(mirrors.loader(id))).isEqualTo(42);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void copiesThatACleanerHasDeletedAreFetchedAgain(boolean jar) throws Exception {
        Path classes = copyOf(current);
        UserCode.write(classes, "app/note.txt", "a note");
        ClassLoader mirror = mirror(jar ? UserCode.jar(classes) : classes, true);
        URL note = mirror.getResource("app/note.txt");

        Scratch.delete(scratch);
        try (InputStream in = note.openStream()) {
            assertThat(in).hasContent("a note");
        }
        Scratch.delete(scratch);
        assertThat(answer(mirror)).isEqualTo(42);
    }

    @Test
    void driversCopyOfAResourceThatIsNoFileIsMadeAgain() throws Exception {
        URL file = UserCode.write(directory, "note.txt", "a note").toUri().toURL();
        URL odd = new URL(null, "odd:note", new URLStreamHandler() {
            @Override
            protected URLConnection openConnection(URL unused) throws IOException {
                return file.openConnection();
            }
        });
        long id = idOf(new ClassLoader(OWN) {
            @Override
            protected URL findResource(String name) {
                return name.equals("odd") ? odd : null;
            }
        });
        ClassLoader mirror = newExecutor(OWN, Map.of()).loader(id);
        URL copy = mirror.getResource("odd");

        Scratch.delete(directory.resolve("driver"));
        Scratch.delete(scratch);

        try (InputStream in = copy.openStream()) {
            assertThat(in).hasContent("a note");
        }
    }

    @Test
    void jarWithinAJarIsListedOnceAndWithoutTheOuterOne() throws Exception {
        Path outerContent = Files.createDirectory(directory.resolve("outer"));
        Path inner = Files.copy(UserCode.jar(copyOf(current)), outerContent.resolve("inner.jar"));
        Path outer = UserCode.jar(outerContent);
        URL nested = new URL("jar:" + outer.toUri() + "!/inner.jar");
        ClassLoader launcher = own(UserCode.loader(ClassLoader.getPlatformClassLoader(), outer));

        URL[] listed = ((URLClassLoader) mirror(own(new URLClassLoader(new URL[] {nested}, launcher)))).getURLs();

        assertThat(listed).hasSize(1);
        assertThat(Path.of(listed[0].toURI())).hasSameBinaryContentAs(inner);
    }

    @Test
    void classWithNoClassFileIsRefusedWithItsName() throws Exception {
        byte[] bytes = Files.readAllBytes(current.resolve("app/Answer.class"));
        ClassLoader inMemory = new ClassLoader(OWN) {
            @Override
            protected Class<?> findClass(String name) {
                return defineClass(name, bytes, 0, bytes.length);
            }
        };

        assertThatThrownBy(() -> mirror(inMemory).loadClass("app.Answer"))
                .hasMessageContaining("app.Answer exists only in the driver's memory");
    }
}
