package io.dispatchery.client.plan;

import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the line of the user's program that adds a step. That takes a walk of the stack, which is a tenth of
 * the time of a tiny job. So a lambda that comes again and again keeps its line, if it cannot come from any other.
 */
public final class CallSite {
    private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final FirstOfUser FIRST_OF_USER = new FirstOfUser();
    private static final String PLAN = CallSite.class.getPackageName();
    private static final String CLIENT = PLAN.substring(0, PLAN.lastIndexOf('.'));

    /** After this many walks for one lambda, it pays to read its caller's class file. */
    private static final int WALKS_BEFORE_KEEPING = 50;

    private static final ClassValue<Uses> USES = new ClassValue<>() {
        @Override
        protected Uses computeValue(Class<?> lambda) {
            return new Uses();
        }
    };

    /** What is known of the calls that were given one lambda. */
    private static final class Uses {
        final AtomicLong walks = new AtomicLong();
        volatile @Nullable String label;
    }

    private CallSite() {}

    /** What a failure calls the step that this thread is adding, such as {@code map at Sales.java:42}. */
    public static String label(String step) {
        return describe(step, WALKER.walk(FIRST_OF_USER));
    }

    /** As {@link #label(String)}, for a step whose function is the first argument of the method that the user called. */
    public static String label(String step, Object function) {
        if (!function.getClass().isHidden()) {
            return label(step);
        }
        Uses uses = USES.get(function.getClass());
        String label = uses.label;
        if (label == null) {
            StackFrame frame = WALKER.walk(FIRST_OF_USER);
            label = describe(step, frame);
            if (uses.walks.incrementAndGet() == WALKS_BEFORE_KEEPING
                    && frame != null
                    && InlineLambdas.isPassedBy(frame, CLIENT)) {
                uses.label = label;
            }
        }
        return label;
    }

    private static String describe(String step, @Nullable StackFrame frame) {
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
