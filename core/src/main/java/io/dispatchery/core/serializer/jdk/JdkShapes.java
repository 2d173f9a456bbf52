package io.dispatchery.core.serializer.jdk;

import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.Shape;
import io.dispatchery.core.serializer.object.ProxyShape;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** The shapes that every JVM has, each of which is named by its place in one list. */
public final class JdkShapes {
    private static final List<String> NAMES = List.of(
            // Classes and families whose shapes are in this package or in the package of the language's kinds.
            "Proxy",
            "java.util.ArrayList",
            "java.util.HashSet",
            "java.util.LinkedHashSet",
            "java.util.HashMap",
            "java.util.LinkedHashMap",
            "List.of",
            "Set.of",
            "Map.of",
            "java.util.Collections$EmptyList",
            "java.util.Collections$SingletonList",
            "java.util.Collections$CopiesList",
            "java.util.Optional",
            "Set",
            "SortedSet",
            "Map",
            "Map.Entry",
            "Path",
            "ByteBuffer",
            // Classes that Kryo's serializers carry faithfully.
            "java.math.BigInteger",
            "java.math.BigDecimal",
            "java.util.UUID",
            "java.util.BitSet",
            "java.util.Currency",
            "java.util.OptionalInt",
            "java.util.OptionalLong",
            "java.util.OptionalDouble",
            "java.net.URI",
            "java.nio.charset.Charset",
            "java.lang.StringBuilder",
            "java.lang.StringBuffer",
            "java.util.concurrent.atomic.AtomicBoolean",
            "java.util.concurrent.atomic.AtomicInteger",
            "java.util.concurrent.atomic.AtomicLong",
            "java.util.Date",
            "java.sql.Date",
            "java.sql.Time",
            "java.sql.Timestamp",
            "java.time.Duration",
            "java.time.Instant",
            "java.time.LocalDate",
            "java.time.LocalTime",
            "java.time.LocalDateTime",
            "java.time.OffsetTime",
            "java.time.OffsetDateTime",
            "java.time.ZoneOffset",
            "java.time.Year",
            "java.time.YearMonth",
            "java.time.MonthDay",
            "java.time.Period");

    private static final int FIRST_OF_KRYO = NAMES.indexOf("java.math.BigInteger");

    private JdkShapes() {}

    /** Returns null if the class has none of these shapes. */
    public static @Nullable Shape of(Class<?> type, Classes classes) {
        String name = Proxy.isProxyClass(type) ? "Proxy" : Classes.isJdk(type) ? nameOf(type) : null;
        return name == null ? null : at(NAMES.indexOf(name), classes);
    }

    public static Shape at(int index, Classes classes) {
        if (index >= NAMES.size()) {
            throw new MalformedBytesException("no built-in class has the number " + index);
        }
        String name = NAMES.get(index);
        Descriptor descriptor = Descriptor.builtIn(index);
        if (index >= FIRST_OF_KRYO) {
            return KryoShape.of(classes.load(name), descriptor);
        }
        return switch (name) {
            case "Proxy" -> ProxyShape.of(descriptor, classes);
            case "java.util.ArrayList" -> CollectionShape.of(ArrayList.class, descriptor);
            case "java.util.HashSet" -> CollectionShape.of(HashSet.class, descriptor);
            case "java.util.LinkedHashSet" -> CollectionShape.of(LinkedHashSet.class, descriptor);
            case "java.util.HashMap" -> MapShape.of(HashMap.class, descriptor);
            case "java.util.LinkedHashMap" -> MapShape.of(LinkedHashMap.class, descriptor);
            case "Path", "ByteBuffer" -> NioValues.named(name, descriptor);
            default -> JdkCollections.named(name, descriptor);
        };
    }

    private static @Nullable String nameOf(Class<?> type) {
        return switch (type.getName()) {
            case "java.util.ImmutableCollections$List12", "java.util.ImmutableCollections$ListN" -> "List.of";
            case "java.util.ImmutableCollections$Set12", "java.util.ImmutableCollections$SetN" -> "Set.of";
            case "java.util.ImmutableCollections$Map1", "java.util.ImmutableCollections$MapN" -> "Map.of";
            // Kryo's serializer for dates does not link without that module, and a date has hooks of its own.
            case "java.util.Date" -> ModuleLayer.boot().findModule("java.sql").isPresent() ? type.getName() : null;
            default -> NAMES.contains(type.getName()) ? type.getName() : nameOfHidden(type);
        };
    }

    /** No field can be declared with a class that is not public, so another with the same interface can replace it. */
    private static @Nullable String nameOfHidden(Class<?> type) {
        if (Path.class.isAssignableFrom(type)) {
            return "Path";
        } else if (Charset.class.isAssignableFrom(type)) {
            return Charset.class.getName();
        } else if (Serializable.class.isAssignableFrom(type)
                || Modifier.isPublic(type.getModifiers())
                || Queue.class.isAssignableFrom(type)
                || SortedMap.class.isAssignableFrom(type)) {
            return null;
        } else if (ByteBuffer.class.isAssignableFrom(type)) {
            return "ByteBuffer";
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return "Map.Entry";
        } else if (SortedSet.class.isAssignableFrom(type)) {
            return "SortedSet";
        } else if (Set.class.isAssignableFrom(type)) {
            return "Set";
        } else if (Map.class.isAssignableFrom(type)) {
            return "Map";
        }
        return Collection.class.isAssignableFrom(type) ? ArrayList.class.getName() : null;
    }
}
