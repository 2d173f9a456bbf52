package io.dispatchery.task.shuffle.bytecode;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.function.Function;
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

    /** The field, or null if reflection finds it in no class at or above the owner. */
    public @Nullable Field field() {
        return nearest(
                type(), Class::getDeclaredFields, field -> field.getType().descriptorString());
    }

    /** The method that is nearest to the given class, or null if reflection finds it in none at or above that. */
    public @Nullable Method methodOf(@Nullable Class<?> receiver) {
        return nearest(receiver, Class::getDeclaredMethods, Symbol::descriptorOf);
    }

    private <M extends Member> @Nullable M nearest(
            @Nullable Class<?> start, Function<Class<?>, M[]> members, Function<M, String> descriptors) {
        try {
            for (Class<?> level = start; level != null; level = level.getSuperclass()) {
                for (M member : members.apply(level)) {
                    if (member.getName().equals(name)
                            && descriptors.apply(member).equals(descriptor)) {
                        return member;
                    }
                }
            }
            return null;
        } catch (LinkageError e) {
            // Another member names a class that is missing, which the program can do without.
            return null;
        }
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
