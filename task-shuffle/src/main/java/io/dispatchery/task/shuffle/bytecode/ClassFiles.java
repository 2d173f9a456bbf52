package io.dispatchery.task.shuffle.bytecode;

import io.dispatchery.api.DispatcheryException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads each class file once. The file's version is not looked at: whatever is not understood counts as code that is not
 * available. The JDK's own files are never read, since they differ between nodes.
 */
public final class ClassFiles {
    private final Map<Class<?>, Map<String, Code>> classes = new HashMap<>();

    /** The method's code, or null if it has none or that is not available. */
    public @Nullable Code codeOf(@Nullable Method method) {
        return method == null
                ? null
                : codeOf(method.getDeclaringClass(), method.getName(), Symbol.descriptorOf(method));
    }

    /** As {@link #codeOf(Method)}, for a method or a constructor that the class declares. */
    public @Nullable Code codeOf(Class<?> type, String name, String descriptor) {
        return methodsOf(type).get(name + descriptor);
    }

    /** The available code of the methods and constructors that the class declares. */
    public Collection<Code> codeOf(Class<?> type) {
        return methodsOf(type).values();
    }

    private Map<String, Code> methodsOf(Class<?> type) {
        return classes.computeIfAbsent(type, ClassFiles::read);
    }

    private static Map<String, Code> read(Class<?> type) {
        byte[] bytes = Symbol.isOfJdk(type) ? null : bytesOf(type);
        if (bytes == null) {
            return Map.of();
        }
        try {
            return parse(type, new DataInputStream(new ByteArrayInputStream(bytes)));
        } catch (IOException notUnderstood) {
            return Map.of();
        }
    }

    /** The class's file, or null if its loader offers none. */
    public static byte @Nullable [] bytesOf(Class<?> type) {
        try (InputStream file = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            return file == null ? null : file.readAllBytes();
        } catch (IOException e) {
            throw new DispatcheryException("cannot read the class file of the key class " + type.getName(), e);
        }
    }

    /** Follows JVMS 4.1. */
    private static Map<String, Code> parse(Class<?> type, DataInputStream in) throws IOException {
        if (in.readInt() != 0xCAFEBABE) {
            throw new IOException("not a class file");
        }
        in.skipNBytes(4); // These are the version numbers.
        ConstantPool pool = new ConstantPool(type, in);
        in.skipNBytes(6); // These are the flags, the class and its superclass.
        in.skipNBytes(2L * in.readUnsignedShort());
        readMembers(in, pool); // The fields come first, and have no code.
        return readMembers(in, pool);
    }

    private static Map<String, Code> readMembers(DataInputStream in, ConstantPool pool) throws IOException {
        Map<String, Code> members = new HashMap<>();
        for (int count = in.readUnsignedShort(); count > 0; count--) {
            in.skipNBytes(2);
            String signature = pool.text(in.readUnsignedShort()) + pool.text(in.readUnsignedShort());
            for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
                String name = pool.text(in.readUnsignedShort());
                byte[] content = in.readNBytes(in.readInt());
                Code code = name.equals("Code") ? Decoder.decode(content, pool) : null;
                if (code != null) {
                    members.put(signature, code);
                }
            }
        }
        return members;
    }
}
