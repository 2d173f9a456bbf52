package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;

import com.esotericsoftware.kryo.Kryo;
import io.dispatchery.api.serializer.Serializer;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

/** A job's loader may have its own copy of everything, Kryo included, and is let go with its serializer. */
class OwnLoaderTest {
    private static final String SAMPLES = Samples.class.getName();

    /** This is run as the job's loader defines it. */
    public static final class Values implements Callable<List<Object>> {
        @Override
        public List<Object> call() {
            Samples.Hooked hooked = new Samples.Hooked();
            return List.of(
                    new RegistrationTest.Worker("worker", new Samples.Plain("load", 1)),
                    new TreeMap<>(Map.of(1, hooked)),
                    new Samples.Proxied(1),
                    new Samples.External(),
                    new Samples.Box(Samples.Operation.PLUS),
                    new Samples.Outer(1).adder(),
                    new GraphSamples.LabelledList());
        }
    }

    private static URLClassLoader copyOfTheClassPath() throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty()) {
                urls.add(Path.of(entry).toUri().toURL());
            }
        }
        return new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
    }

    private static List<?> sendValuesOf(ClassLoader loader) throws Exception {
        Serializer serializer = new ValueSerializer(
                loader,
                Map.of(RegistrationTest.Worker.class.getName(), RegistrationTest.WorkerSerializer.class.getName()),
                List.of(SAMPLES + "$Box"));
        Object values = ((Callable<?>) loader.loadClass(Values.class.getName())
                        .getConstructor()
                        .newInstance())
                .call();
        return (List<?>) serializer.deserialize(serializer.serialize(values));
    }

    @Test
    void registeredSerializerRunsOnTheKryoOfItsOwnLoader() throws Exception {
        try (URLClassLoader loader = copyOfTheClassPath()) {
            assertThat(loader.loadClass(Kryo.class.getName())).isNotSameAs(Kryo.class);
            Object worker = sendValuesOf(loader).get(0);
            assertThat(worker.getClass().getClassLoader()).isSameAs(loader);
            assertThat(worker).extracting("load").hasToString("Plain[name=load, count=1]");
        }
    }

    private static WeakReference<ClassLoader> useAndDrop() throws Exception {
        try (URLClassLoader loader = copyOfTheClassPath()) {
            assertThat(sendValuesOf(loader)).hasSize(7);
            return new WeakReference<>(loader);
        }
    }

    @Test
    void nothingKeepsALoaderAliveAfterItsSerializer() throws Exception {
        WeakReference<ClassLoader> loader = useAndDrop();
        for (int i = 0; i < 10 && loader.get() != null; i++) {
            System.gc();
        }
        assertThat(loader.get()).isNull();
    }
}
