package io.dispatchery.task.shuffle.key;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.task.shuffle.bytecode.ClassFiles;
import io.dispatchery.task.shuffle.bytecode.Symbol;
import io.dispatchery.task.shuffle.equality.JdkValues;
import io.dispatchery.task.shuffle.equality.StoredHash;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.PriorityBlockingQueue;
import org.jspecify.annotations.Nullable;

/** What the content of a class's keys is. */
final class KeyShape {
    /** Keys of different kinds are never equal. */
    enum Kind {
        /** Equal keys have one name, and a {@code hashCode} that may differ between JVMs. */
        NAMED,
        /** A class of the JDK whose {@code hashCode} follows from its value. */
        VALUE,
        /** A class with no {@code equals}, whose instance is a key only if it is its own copy. */
        IDENTITY,
        OWN_EQUALS,
        RECORD,
        PRIMITIVE_ARRAY,
        ARRAY,
        SEQUENCE,
        SET,
        BAG,
        MAP,
        ENTRY,
        OPTIONAL,
        REFUSED
    }

    private static final ClassValue<KeyShape> OF_USERS = new ClassValue<>() {
        @Override
        protected KeyShape computeValue(Class<?> type) {
            return new KeyShape(type);
        }
    };

    private final Class<?> type;
    private final Kind kind;
    private String flaw = "";
    private @Nullable OwnEquality own;

    /** Fields, or the accessors of a record whose package is closed. */
    private final List<AccessibleObject> fields = new ArrayList<>(0);

    private KeyShape(Class<?> type) {
        this.type = type;
        kind = classify();
    }

    /** Shapes are not kept on the JDK's classes, where they would keep this library's loader alive. */
    static KeyShape of(Class<?> type) {
        return Symbol.isOfJdk(type) ? new KeyShape(type) : OF_USERS.get(type);
    }

    static PermanentFailureException refusal(Class<?> type, String reason) {
        return refusal(type, reason, "use a record with no equals of its own");
    }

    static PermanentFailureException refusal(Class<?> type, String reason, String remedy) {
        return new PermanentFailureException(type.getName() + " cannot be a key, or part of one: " + reason
                + ", so equal keys might not meet; " + remedy + ", or give a key strategy (withKeyStrategy)");
    }

    static Class<?> declarerOfEquals(Class<?> type) {
        return methodOf(type, "equals", Object.class).getDeclaringClass();
    }

    Class<?> type() {
        return type;
    }

    Kind kind() {
        return kind;
    }

    /** Why the kind is {@link Kind#REFUSED}. */
    String flaw() {
        return flaw;
    }

    /** Only the kind {@link Kind#OWN_EQUALS} has one. */
    Hashing hashing() {
        return requireNonNull(requireNonNull(own).hashing());
    }

    boolean comparesStoredHash() {
        return own != null && own.comparesStoredHash();
    }

    StoredHash storedHash() {
        return switch (kind) {
            case NAMED, IDENTITY, REFUSED -> StoredHash.UNKNOWN;
            default -> own == null ? StoredHash.NONE : own.storedHash();
        };
    }

    int fieldCount() {
        return fields.size();
    }

    @Nullable
    Object field(int index, Object key) {
        AccessibleObject member = fields.get(index);
        try {
            return member instanceof Field field ? field.get(key) : ((Method) member).invoke(key);
        } catch (ReflectiveOperationException e) {
            throw new DispatcheryException("cannot read " + member + " of a key", e);
        }
    }

    /** What a container holds. */
    Collection<?> parts(Object key) {
        return switch (kind) {
            case ARRAY -> Arrays.asList((Object[]) key);
            case SEQUENCE, SET, BAG -> (Collection<?>) key;
            case MAP -> ((Map<?, ?>) key).entrySet();
            case ENTRY -> Arrays.asList(((Map.Entry<?, ?>) key).getKey(), ((Map.Entry<?, ?>) key).getValue());
            case OPTIONAL -> Collections.singletonList(((Optional<?>) key).orElse(null));
            default -> List.of();
        };
    }

    private Kind classify() {
        if (type.isArray()) {
            return type.getComponentType().isPrimitive() ? Kind.PRIMITIVE_ARRAY : Kind.ARRAY;
        } else if (Enum.class.isAssignableFrom(type)
                || type == Class.class
                || type == Currency.class
                || type == Locale.class) {
            return Kind.NAMED;
        } else if (overridesEqualsOfJdkCollection(type)) {
            return withOwnEquals();
        } else if (List.class.isAssignableFrom(type)) {
            return Kind.SEQUENCE;
        } else if (Set.class.isAssignableFrom(type)) {
            return Kind.SET;
        } else if (Map.class.isAssignableFrom(type)) {
            return Kind.MAP;
        } else if (Map.Entry.class.isAssignableFrom(type)) {
            return Kind.ENTRY;
        } else if (type == Optional.class) {
            return Kind.OPTIONAL;
        } else if (JdkValues.contains(type) || inheritsValue(type)) {
            return Kind.VALUE;
        } else if (declares(type, "equals", Object.class)) {
            return declares(type, "hashCode") ? withOwnEquals() : refuse("it declares no hashCode");
        } else if (type.isRecord()) {
            return withComponents();
        } else if (Collection.class.isAssignableFrom(type)) {
            boolean byPriority =
                    PriorityQueue.class.isAssignableFrom(type) || PriorityBlockingQueue.class.isAssignableFrom(type);
            return Queue.class.isAssignableFrom(type) && !byPriority ? Kind.SEQUENCE : Kind.BAG;
        }
        return Kind.IDENTITY;
    }

    private Kind withOwnEquals() {
        own = OwnEquality.of(type);
        if (own.hashing() == null) {
            return refuse("it may equal instances of a superclass, but does not compare what that compares");
        }
        for (Class<?> level = type; !Symbol.isOfJdk(level); level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                boolean travels = (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0;
                if (travels && !JdkValues.contains(field.getType()) && field.trySetAccessible()) {
                    fields.add(field);
                }
            }
        }
        return Kind.OWN_EQUALS;
    }

    private Kind withComponents() {
        for (Field field : type.getDeclaredFields()) {
            if (!Modifier.isStatic(field.getModifiers())) {
                AccessibleObject member = field.trySetAccessible() ? field : accessorOf(field);
                if (member == null) {
                    return refuse("its components are closed to inspection");
                }
                fields.add(member);
            }
        }
        return Kind.RECORD;
    }

    private Kind refuse(String reason) {
        flaw = reason;
        return Kind.REFUSED;
    }

    private static @Nullable Method accessorOf(Field field) {
        for (RecordComponent component : field.getDeclaringClass().getRecordComponents()) {
            Method accessor = component.getAccessor();
            if (component.getName().equals(field.getName()) && accessor.trySetAccessible()) {
                return accessor;
            }
        }
        return null;
    }

    /** A library's collection has its own {@code equals} to meet the contract. A subclass of a finished one, to add to it. */
    private static boolean overridesEqualsOfJdkCollection(Class<?> type) {
        if ((!Collection.class.isAssignableFrom(type) && !Map.class.isAssignableFrom(type))
                || Symbol.isOfJdk(declarerOfEquals(type))) {
            return false;
        }
        Class<?> base = type;
        while (!Symbol.isOfJdk(base)) {
            base = base.getSuperclass();
        }
        return base != Object.class && !Modifier.isAbstract(base.getModifiers());
    }

    private static boolean inheritsValue(Class<?> type) {
        return JdkValues.contains(declarerOfEquals(type))
                && JdkValues.contains(methodOf(type, "hashCode").getDeclaringClass());
    }

    /** Whether somebody wrote this method of {@link Object} for the class, or for one that it extends. */
    private static boolean declares(Class<?> type, String name, Class<?>... parameters) {
        Method method = methodOf(type, name, parameters);
        return type.isRecord() ? !isGenerated(method) : method.getDeclaringClass() != Object.class;
    }

    private static Method methodOf(Class<?> type, String name, Class<?>... parameters) {
        try {
            return type.getMethod(name, parameters);
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("every class has " + name, e);
        }
    }

    /**
     * A record's generated methods are final, but written ones may be too. Only the generated leave in the class file
     * the descriptor of a call site that takes the record as its first argument.
     */
    private static boolean isGenerated(Method method) {
        if (!Modifier.isFinal(method.getModifiers())) {
            return false;
        }
        Class<?> type = method.getDeclaringClass();
        String site = MethodType.methodType(method.getReturnType(), type, method.getParameterTypes())
                .descriptorString();
        byte[] classFile = ClassFiles.bytesOf(type);
        return classFile == null
                || new String(classFile, ISO_8859_1).contains(new String(site.getBytes(UTF_8), ISO_8859_1));
    }
}
