package io.dispatchery.core.serializer.registered;

import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import org.jspecify.annotations.Nullable;

/**
 * Links {@link KryoAdapter} against the Kryo that a user's serializer extends, which may be any version in any loader.
 * The build leaves the adapter's class files as they are, while it relocates the Kryo that the rest of this jar uses.
 */
final class AdapterLoader extends ClassLoader {
    private static final String ADAPTER = AdapterLoader.class.getPackageName() + ".KryoAdapter";
    /** This is put together at run time, or else the build would relocate it. */
    private static final String KRYO_SERIALIZER = String.join(".", "com", "esotericsoftware", "kryo", "Serializer");

    private AdapterLoader(@Nullable ClassLoader kryo) {
        super("dispatchery-kryo-adapter", kryo);
    }

    /** Kryo's class {@code Serializer}, as the user's serializer sees it. */
    static Class<?> kryoBaseOf(Class<?> serializer) {
        for (Class<?> level = serializer; level != null; level = level.getSuperclass()) {
            if (level.getName().equals(KRYO_SERIALIZER)) {
                return level;
            }
        }
        throw new DispatcheryException(serializer.getName() + " does not extend " + KRYO_SERIALIZER);
    }

    static Constructor<?> adapterFor(Class<?> kryoBase) {
        try {
            return new AdapterLoader(kryoBase.getClassLoader())
                    .loadClass(ADAPTER)
                    .getConstructor(Class.class, Class.class, ClassLoader.class);
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new DispatcheryException(
                    "cannot use the Kryo in " + kryoBase.getClassLoader() + ": " + e
                            + "; give the job Kryo 4 or 5 with its dependencies",
                    e);
        }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(ADAPTER)) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream file = AdapterLoader.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
            if (file == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = file.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }
}
