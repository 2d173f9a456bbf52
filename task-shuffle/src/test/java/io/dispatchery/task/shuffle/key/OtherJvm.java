package io.dispatchery.task.shuffle.key;

import io.dispatchery.task.shuffle.PlainSerializer;
import io.dispatchery.task.shuffle.bytecode.ClassFiles;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.util.function.UnaryOperator;

/** Defines the sample keys again, so that their classes, enums and static fields hash as another JVM's would. */
public final class OtherJvm extends ClassLoader {
    private final UnaryOperator<byte[]> offered;

    public OtherJvm() {
        this(UnaryOperator.identity());
    }

    /** The function gives the class file that the loader offers as a resource, or null. */
    public OtherJvm(UnaryOperator<byte[]> offered) {
        super(OtherJvm.class.getClassLoader());
        this.offered = offered;
    }

    public PlainSerializer serializer() {
        return new PlainSerializer(this);
    }

    public Object key(String sample, int id, int variant) throws ReflectiveOperationException {
        Constructor<?> constructor =
                loadClass(SampleKeys.class.getName() + "$" + sample).getDeclaredConstructor(int.class, int.class);
        constructor.setAccessible(true);
        return constructor.newInstance(id, variant);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith(SampleKeys.class.getName())) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        byte[] file = ClassFiles.bytesOf(getParent().loadClass(name));
        return defineClass(name, file, 0, file.length);
    }

    @Override
    public InputStream getResourceAsStream(String name) {
        try {
            Class<?> type = getParent().loadClass(name.replace(".class", "").replace('/', '.'));
            byte[] file = offered.apply(ClassFiles.bytesOf(type));
            return file == null ? null : new ByteArrayInputStream(file);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }
}
