package io.dispatchery.format.record;

import io.dispatchery.format.Column;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the fields of a record or a bean by reflection, and the types that they hold. */
final class TypeAnalysis {
    private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    /** The classes whose fields are being analysed. */
    private final Set<Type> open = new HashSet<>();

    RecordType top(Class<?> type) {
        if (!isUsersClass(type)) {
            throw new IllegalArgumentException(
                    type.getTypeName() + " is not a record or a bean; declare one with a field for each column");
        }
        return record(type, type, Map.of());
    }

    private static boolean isUsersClass(Class<?> type) {
        return !type.getName().startsWith("java.")
                && !type.isEnum()
                && !Modifier.isAbstract(type.getModifiers())
                && !Collection.class.isAssignableFrom(type)
                && !Map.class.isAssignableFrom(type);
    }

    private ValueType value(Type type, Map<Type, ValueType> variables, String where) {
        if (type instanceof TypeVariable<?> || type == Object.class) {
            return variables.getOrDefault(type, ValueType.Untyped.INSTANCE);
        } else if (type instanceof WildcardType wildcard) {
            return value(wildcard.getUpperBounds()[0], variables, where);
        }
        if ((type instanceof ParameterizedType generic ? generic.getRawType() : type) instanceof Class<?> raw) {
            Scalar scalar = Scalar.of(raw);
            if (scalar != null) {
                return scalar;
            } else if (raw.isArray()) {
                return new ListType(raw, value(raw.getComponentType(), variables, where));
            } else if (raw.getTypeParameters().length == 1
                    && Iterable.class.isAssignableFrom(raw)
                    && (raw.isAssignableFrom(ArrayList.class) || raw.isAssignableFrom(LinkedHashSet.class))
                    && raw != Iterable.class) {
                return new ListType(raw, value(argument(type, 0), variables, where));
            } else if (Map.class.isAssignableFrom(raw)
                    && raw.isAssignableFrom(LinkedHashMap.class)
                    && value(argument(type, 0), variables, where) instanceof Scalar key) {
                return new MapType(key, value(argument(type, 1), variables, where));
            } else if (isUsersClass(raw)) {
                return record(type, raw, bind(type, raw, variables, where));
            }
        }
        throw new IllegalArgumentException(
                where + " holds " + type.getTypeName() + ", which no format stores; use a"
                        + " primitive, String, BigDecimal, an enum, a java.time type, a record, a bean, a List, a Set or a Map");
    }

    private static Type argument(Type type, int index) {
        return type instanceof ParameterizedType generic ? generic.getActualTypeArguments()[index] : Object.class;
    }

    /** What the type variables of a class stand for where it is used as this type. */
    private Map<Type, ValueType> bind(Type type, Class<?> raw, Map<Type, ValueType> variables, String where) {
        Map<Type, ValueType> bound = new HashMap<>();
        TypeVariable<?>[] parameters = raw.getTypeParameters();
        for (int i = 0; i < parameters.length; i++) {
            bound.put(parameters[i], value(argument(type, i), variables, where));
        }
        return bound;
    }

    private RecordType record(Type type, Class<?> raw, Map<Type, ValueType> variables) {
        if (!open.add(type)) {
            throw new IllegalArgumentException(raw.getName() + " contains itself, which no format stores");
        }
        try {
            return raw.isRecord() ? ofRecord(raw, variables) : ofBean(raw, variables);
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(
                    raw.getName() + " is not a record, and has no constructor without parameters as a bean does", e);
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            throw new IllegalArgumentException(
                    "cannot reach the members of " + raw.getName() + "; open its package in module-info.java", e);
        } finally {
            open.remove(type);
        }
    }

    private RecordType ofRecord(Class<?> type, Map<Type, ValueType> variables) throws ReflectiveOperationException {
        List<Field> fields = new ArrayList<>();
        List<Class<?>> parameters = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            MethodHandle getter = LOOKUP.unreflect(accessible(component.getAccessor()));
            fields.add(field(type.getDeclaredField(component.getName()), getter, variables));
            parameters.add(component.getType());
        }
        MethodHandle constructor = LOOKUP.unreflectConstructor(
                accessible(type.getDeclaredConstructor(parameters.toArray(Class<?>[]::new))));
        return checked(type, fields, new Factory.OfRecord(constructor));
    }

    /** A bean's columns are its fields, so that none is forgotten. A getter or a setter is used where there is one. */
    private RecordType ofBean(Class<?> type, Map<Type, ValueType> variables) throws ReflectiveOperationException {
        MethodHandle constructor = LOOKUP.unreflectConstructor(accessible(type.getDeclaredConstructor()));
        List<Field> fields = new ArrayList<>();
        List<MethodHandle> setters = new ArrayList<>();
        addBeanFields(type, type, variables, fields, setters);
        return checked(type, fields, new Factory.OfBean(constructor, setters));
    }

    private static RecordType checked(Class<?> type, List<Field> fields, Factory factory) {
        if (fields.isEmpty()) {
            throw new IllegalArgumentException(type.getName() + " has no fields");
        }
        return new RecordType(type, fields, factory);
    }

    /** Adds the fields of a class after those of its superclasses. */
    private void addBeanFields(
            Class<?> bean,
            Class<?> owner,
            Map<Type, ValueType> variables,
            List<Field> fields,
            List<MethodHandle> setters)
            throws ReflectiveOperationException {
        Class<?> parent = owner.getSuperclass();
        if (parent != null && parent != Object.class) {
            Map<Type, ValueType> inherited = bind(owner.getGenericSuperclass(), parent, variables, owner.getName());
            addBeanFields(bean, parent, inherited, fields, setters);
        }
        for (java.lang.reflect.Field member : owner.getDeclaredFields()) {
            int modifiers = member.getModifiers();
            if (Modifier.isStatic(modifiers) || Modifier.isTransient(modifiers) || member.isSynthetic()) {
                continue;
            }
            String suffix = Character.toUpperCase(member.getName().charAt(0))
                    + member.getName().substring(1);
            Method get = method(bean, (member.getType() == boolean.class ? "is" : "get") + suffix);
            Method set = method(bean, "set" + suffix, member.getType());
            Field field = field(
                    member,
                    get != null && get.getReturnType() == member.getType()
                            ? LOOKUP.unreflect(accessible(get))
                            : LOOKUP.unreflectGetter(accessible(member)),
                    variables);
            setters.add(set != null ? LOOKUP.unreflect(accessible(set)) : LOOKUP.unreflectSetter(accessible(member)));
            fields.add(field);
        }
    }

    private Field field(java.lang.reflect.Field member, MethodHandle getter, Map<Type, ValueType> variables) {
        Column column = member.getAnnotation(Column.class);
        Type type = member.getType() == Optional.class ? argument(member.getGenericType(), 0) : member.getGenericType();
        String where = "the field " + member.getName() + " of "
                + member.getDeclaringClass().getName();
        return new Field(
                column == null ? member.getName() : column.value(),
                value(type, variables, where),
                member.getType(),
                getter);
    }

    private static @Nullable Method method(Class<?> type, String name, Class<?>... parameters) {
        try {
            Method found = type.getMethod(name, parameters);
            return Modifier.isStatic(found.getModifiers()) || found.getDeclaringClass() == Object.class ? null : found;
        } catch (NoSuchMethodException e) {
            return null;
        }
    }

    private static <M extends AccessibleObject> M accessible(M member) {
        member.setAccessible(true);
        return member;
    }
}
