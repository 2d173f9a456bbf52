package io.dispatchery.client;

import io.dispatchery.client.plan.CallSite;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Names a function for people: {@code Trainer::train}, or {@code lambda at Search.java:42} for one that is first given there. */
final class FunctionNames {
    /** Its values are the JDK's own, so that a user's class keeps none of ours alive. */
    private static final ClassValue<AtomicReference<@Nullable String>> NAMES = new ClassValue<>() {
        @Override
        protected AtomicReference<@Nullable String> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };

    private FunctionNames() {}

    static String of(Object function) {
        AtomicReference<@Nullable String> known = NAMES.get(function.getClass());
        String name = known.get();
        if (name == null) {
            name = find(function);
            known.set(name);
        }
        return name;
    }

    private static String find(Object function) {
        if (!function.getClass().isHidden()) {
            return simple(function.getClass().getName());
        }
        try {
            Method replace = function.getClass().getDeclaredMethod("writeReplace");
            if (replace.trySetAccessible()
                    && replace.invoke(function) instanceof SerializedLambda lambda
                    && !lambda.getImplMethodName().contains("lambda")) {
                return simple(lambda.getImplClass()) + "::"
                        + lambda.getImplMethodName().replace("<init>", "new");
            }
        } catch (ReflectiveOperationException e) {
            // The serializer says why such a function cannot travel.
        }
        return CallSite.label("lambda");
    }

    private static String simple(String className) {
        return className.substring(Math.max(className.lastIndexOf('.'), className.lastIndexOf('/')) + 1);
    }
}
