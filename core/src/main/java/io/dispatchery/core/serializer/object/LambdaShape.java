package io.dispatchery.core.serializer.object;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.CompositeShape;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.Shape;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A serializable lambda. Its descriptor holds all of its {@link SerializedLambda} but the captures, its parts. */
public final class LambdaShape extends CompositeShape {
    private static final int NAMES = 9;

    private final List<String> names;
    private final Classes classes;
    /** This is set if the shape was found for an object, and not for a descriptor. */
    private final @Nullable Method writeReplace;

    private volatile @Nullable Method factory;

    private LambdaShape(List<String> names, Classes classes, @Nullable Method writeReplace) {
        super(
                "a lambda in " + names.get(0),
                SerializedLambda.class,
                Descriptor.of(Descriptor.Kind.LAMBDA, "", names),
                Identity.ON_DEMAND);
        this.names = names;
        this.classes = classes;
        this.writeReplace = writeReplace;
    }

    /** Returns null if the lambda is not serializable, or its module is closed to reflection. */
    public static @Nullable Shape of(Object value, Classes classes) {
        Method writeReplace = writeReplaceOf(value);
        SerializedLambda lambda;
        try {
            lambda = writeReplace != null && writeReplace.invoke(value) instanceof SerializedLambda it ? it : null;
        } catch (ReflectiveOperationException notALambda) {
            return null;
        }
        if (lambda == null) {
            return null;
        }
        List<String> names = List.of(
                lambda.getCapturingClass().replace('/', '.'),
                lambda.getFunctionalInterfaceClass(),
                lambda.getFunctionalInterfaceMethodName(),
                lambda.getFunctionalInterfaceMethodSignature(),
                String.valueOf((char) lambda.getImplMethodKind()),
                lambda.getImplClass(),
                lambda.getImplMethodName(),
                lambda.getImplMethodSignature(),
                lambda.getInstantiatedMethodType());
        return new LambdaShape(names, classes, writeReplace);
    }

    private static @Nullable Method writeReplaceOf(Object value) {
        try {
            Method method = value.getClass().getDeclaredMethod("writeReplace");
            return value instanceof Serializable && method.trySetAccessible() ? method : null;
        } catch (NoSuchMethodException notSerializable) {
            return null;
        }
    }

    /** Returns null if these are not the names of a lambda. */
    public static @Nullable Shape named(List<String> names, Classes classes) {
        List<String> interned = new ArrayList<>();
        for (String name : names) {
            // The factory compares these with its constants, which is quickest when they are the same objects.
            interned.add(name.intern());
        }
        return names.size() == NAMES && !names.get(4).isEmpty() ? new LambdaShape(interned, classes, null) : null;
    }

    @Override
    protected @Nullable Object[] split(Object value) throws ReflectiveOperationException {
        SerializedLambda lambda =
                (SerializedLambda) requireNonNull(writeReplace).invoke(value);
        @Nullable Object[] captures = new Object[lambda.getCapturedArgCount()];
        for (int i = 0; i < captures.length; i++) {
            captures[i] = lambda.getCapturedArg(i);
        }
        return captures;
    }

    @Override
    public @Nullable Object[] frozenParts(Object value) throws ReflectiveOperationException {
        return split(value);
    }

    @Override
    protected Object join(@Nullable Object[] parts) throws ReflectiveOperationException {
        try {
            Method method = factory;
            if (method != null) {
                return make(method, parts);
            }
            method = classes.load(names.get(0)).getDeclaredMethod("$deserializeLambda$", SerializedLambda.class);
            method.setAccessible(true);
            Object lambda = make(method, parts);
            checkNotMistaken(lambda);
            factory = method;
            return lambda;
        } catch (NoSuchMethodException e) {
            throw Classes.differentBuild(names.get(0), e);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof IllegalArgumentException unknownLambda) {
                throw Classes.differentBuild(names.get(0), unknownLambda);
            }
            throw e;
        }
    }

    private Object make(Method method, @Nullable Object[] captures) throws ReflectiveOperationException {
        return method.invoke(
                null,
                new SerializedLambda(
                        method.getDeclaringClass(),
                        names.get(1),
                        names.get(2),
                        names.get(3),
                        names.get(4).charAt(0),
                        names.get(5),
                        names.get(6),
                        names.get(7),
                        names.get(8),
                        captures));
    }

    /**
     * The factory that javac writes does not look at the types of a method reference's parameters, so of two references
     * to one method it always makes the first. That does harm only if the first takes less than the other.
     */
    private void checkNotMistaken(Object lambda) throws ReflectiveOperationException {
        Method replace = names.get(6).startsWith("lambda$") ? null : writeReplaceOf(lambda);
        if (replace == null
                || !(replace.invoke(lambda) instanceof SerializedLambda made)
                || made.getInstantiatedMethodType().equals(names.get(8))) {
            return;
        }
        MethodType wanted = MethodType.fromMethodDescriptorString(names.get(8), classes.loader);
        MethodType got = MethodType.fromMethodDescriptorString(made.getInstantiatedMethodType(), classes.loader);
        for (int i = 0; i < wanted.parameterCount(); i++) {
            if (!got.parameterType(i).isAssignableFrom(wanted.parameterType(i))) {
                String method = names.get(6);
                throw new PermanentFailureException("cannot read the method reference ::" + method + " in "
                        + names.get(0) + ": the class refers to that method both for "
                        + wanted.parameterType(i).getTypeName() + " and for "
                        + got.parameterType(i).getTypeName()
                        + ", and the $deserializeLambda$ that javac wrote for it cannot tell the two apart. Write one"
                        + " of them as a lambda, such as x -> x." + method + "()");
            }
        }
    }

    @Override
    protected String describePart(int index) {
        String method = names.get(6).startsWith("lambda$") ? "." + names.get(6).split("\\$", -1)[1] : "";
        return "capture " + (index + 1) + " of " + name + method;
    }
}
