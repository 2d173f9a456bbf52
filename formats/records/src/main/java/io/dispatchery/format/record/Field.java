package io.dispatchery.format.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A record's component or a bean's field. */
public final class Field {
    private final String name;
    private final ValueType type;
    private final Class<?> declared;
    private final MethodHandle getter;

    Field(String name, ValueType type, Class<?> declared, MethodHandle getter) {
        this.name = name;
        this.type = type;
        this.declared = declared;
        this.getter = getter.asType(MethodType.genericMethodType(1));
    }

    /** The name of the field's column or key. */
    public String name() {
        return name;
    }

    /** What the field holds. For an {@code Optional}, that is its content. */
    public ValueType type() {
        return type;
    }

    public boolean isPrimitive() {
        return declared.isPrimitive();
    }

    public boolean isOptional() {
        return declared == Optional.class;
    }

    /** Refuses a null for a primitive field. */
    public void checkNullable() {
        if (declared.isPrimitive()) {
            throw BadValueException.noValue(declared);
        }
    }

    /** How the user can have a file read that lacks this field. */
    public String adviceIfMissing() {
        return "name the right one with @Column, or " + (isPrimitive() ? "give the field a boxed type and " : "")
                + "read it as null with missingAsNull()";
    }

    Class<?> declared() {
        return declared;
    }

    /** Makes a handle that returns the field's content return the field's declared type. */
    MethodHandle returningDeclared(MethodHandle reader) {
        return isOptional()
                ? MethodHandles.filterReturnValue(reader, wrapper())
                : reader.asType(reader.type().changeReturnType(declared));
    }

    private static MethodHandle wrapper() {
        try {
            return MethodHandles.publicLookup()
                    .findStatic(Optional.class, "ofNullable", MethodType.methodType(Optional.class, Object.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Optional lacks ofNullable", e);
        }
    }

    /** The field's value, which is null for an empty {@code Optional}. */
    public @Nullable Object get(@Nullable Object record) {
        if (record == null) {
            throw new BadValueException("the record itself is null; filter out the nulls first");
        }
        Object value;
        try {
            value = (Object) getter.invokeExact(record);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new BadValueException("its getter threw " + e, e);
        }
        return isOptional() && value != null ? ((Optional<?>) value).orElse(null) : value;
    }
}
