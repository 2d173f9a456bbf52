package io.dispatchery.task.shuffle.equality;

import io.dispatchery.task.shuffle.bytecode.Symbol;
import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Clock;
import java.util.BitSet;
import java.util.Date;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;

/** The classes of the JDK whose {@code hashCode} follows from their value. That of a locale differs between versions. */
public final class JdkValues {
    private static final List<Class<?>> IMMUTABLE = List.of(
            String.class,
            Long.class,
            Integer.class,
            Short.class,
            Byte.class,
            Character.class,
            Boolean.class,
            Double.class,
            Float.class,
            BigInteger.class,
            BigDecimal.class,
            UUID.class,
            OptionalInt.class,
            OptionalLong.class,
            OptionalDouble.class,
            URI.class,
            InetAddress.class,
            InetSocketAddress.class,
            File.class,
            Path.class,
            Charset.class);

    private static final List<Class<?>> MUTABLE = List.of(Date.class, BitSet.class, ByteBuffer.class);

    private JdkValues() {}

    public static boolean contains(Class<?> type) {
        return isImmutable(type) || isAmong(MUTABLE, type);
    }

    /** Whether this is a primitive type, or one of the classes and cannot be changed. */
    static boolean isImmutable(Class<?> type) {
        return type.isPrimitive()
                || isAmong(IMMUTABLE, type)
                || (type.getPackageName().equals("java.time")
                        && !type.isEnum()
                        && !type.isArray()
                        && !type.isInterface()
                        && !Clock.class.isAssignableFrom(type));
    }

    private static boolean isAmong(List<Class<?>> values, Class<?> type) {
        if (Symbol.isOfJdk(type)) {
            for (Class<?> value : values) {
                if (value.isAssignableFrom(type)) {
                    return true;
                }
            }
        }
        return false;
    }
}
