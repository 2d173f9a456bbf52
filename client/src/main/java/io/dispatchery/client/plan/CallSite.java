package io.dispatchery.client.plan;

import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the line of the user's program that adds a step. The stack is walked for each step, as far as that line, since
 * one function may be given to several steps.
 */
public final class CallSite {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final FirstOfUser FIRST_OF_USER = new FirstOfUser();
    private static final String PLAN = CallSite.class.getPackageName();
    private static final String CLIENT = PLAN.substring(0, PLAN.lastIndexOf('.'));

    private CallSite() {}

    /** What a failure calls the step that this thread is adding, such as {@code map at Sales.java:42}. */
    public static String label(String step) {
        StackFrame frame = WALKER.walk(FIRST_OF_USER);
        if (frame == null) {
            return step;
        }
        String method = frame.getMethodName();
        if (frame.getClassName().startsWith("REPL.$JShell$")) {
            // The lines are those of the class that JShell wraps around a snippet, which the user never sees.
            return step + (method.contains("$") ? " in JShell" : " in JShell's method " + method);
        }
        return (frame.getFileName() == null || frame.getLineNumber() < 0)
                ? step + " in " + frame.getClassName() + "." + method
                : step + " at " + frame.getFileName() + ":" + frame.getLineNumber();
    }

    /** A package alone does not tell, since a user's class may be put in ours, and nor does a jar that holds both. */
    @SuppressWarnings("ReferenceEquality") // The classes of one jar share one domain.
    private static boolean isOfUser(Class<?> type) {
        String name = type.getPackageName();
        return (name.equals(PLAN) || name.equals(CLIENT))
                ? type.getProtectionDomain() != CallSite.class.getProtectionDomain()
                : !name.startsWith("java.");
    }

    /** It is no pipeline of lambdas, which would be slow until the optimizing compiler has come to it. */
    private static final class FirstOfUser implements Function<Stream<StackFrame>, @Nullable StackFrame> {
        @Override
        public @Nullable StackFrame apply(Stream<StackFrame> stack) {
            for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
                StackFrame frame = frames.next();
                if (isOfUser(frame.getDeclaringClass())) {
                    return frame;
                }
            }
            return null;
        }
    }
}
