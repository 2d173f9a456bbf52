package io.dispatchery.task.shuffle.bytecode;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * A class, field or method as a class file names it.
 *
 * @param user the class whose file has the name, and whose loader resolves it
 * @param owner the binary name of the class, or of the one in which the search for the member starts
 */
public record Symbol(Class<?> user, String owner, String name, String descriptor) {
    public static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    }

    public boolean is(String methodName, String methodDescriptor) {
        return name.equals(methodName) && descriptor.equals(methodDescriptor);
    }

    /** The owner, or null if it cannot be loaded. */
    public @Nullable Class<?> type() {
        try {
            return Class.forName(owner, false, user.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            return null;
        }
    }

    /** The field, or null if no class at or above the owner declares it. */
    public @Nullable Field field() {
        for (Class<?> level = type(); level != null; level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if (field.getName().equals(name)
                        && field.getType().descriptorString().equals(descriptor)) {
                    return field;
                }
            }
        }
        return null;
    }

    /** The method of this name and descriptor that is nearest to the given class, or null if only an interface has it. */
    public @Nullable Method methodOf(@Nullable Class<?> receiver) {
        for (Class<?> level = receiver; level != null; level = level.getSuperclass()) {
            for (Method method : level.getDeclaredMethods()) {
                if (method.getName().equals(name) && descriptorOf(method).equals(descriptor)) {
                    return method;
                }
            }
        }
        return null;
    }

    static String descriptorOf(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                .descriptorString();
    }

    /** The stack slots that the method's arguments take, without its receiver. */
    int argumentSlots() {
        String arguments = descriptor.substring(1, descriptor.indexOf(')'));
        return arguments
                .replaceAll("\\[*L[^;]*;|\\[+.", "I")
                .replaceAll("[JD]", "II")
                .length();
    }

    /** The stack slots that the field's value or the method's result takes. */
    int valueSlots() {
        return switch (descriptor.charAt(descriptor.indexOf(')') + 1)) {
            case 'V' -> 0;
            case 'J', 'D' -> 2;
            default -> 1;
        };
    }
}
