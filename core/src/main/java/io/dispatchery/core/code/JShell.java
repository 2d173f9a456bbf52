package io.dispatchery.core.code;

import io.dispatchery.api.task.PermanentFailureException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/** JShell wraps each snippet in a class. It redefines that class on an edit, and keeps a variable in a static field. */
final class JShell {
    private static final String PREFIX = "REPL.$JShell$";

    private JShell() {}

    static boolean isSnippet(String className) {
        return className.startsWith(PREFIX);
    }

    /** The name of the variable that the class wraps, or empty. */
    static String variableOf(Class<?> type) {
        if (isSnippet(type.getName()) && type.getEnclosingClass() == null) {
            for (Field field : type.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    return field.getName();
                }
            }
        }
        return "";
    }

    /**
     * Refuses a variable's class to a snippet, which needs it only for the variable. The serializer may have it, for the
     * lambdas in the variable's initializer.
     */
    static void refuseToSnippet(String variable) {
        String caller = StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .filter(name -> !name.startsWith(JShell.class.getPackageName())
                                && !name.equals(ClassLoader.class.getName()))
                        .findFirst()
                        .orElse(""));
        if (isSnippet(caller)) {
            throw new PermanentFailureException("a task uses the JShell variable " + variable
                    + ", which is a static field and does not travel; copy it to a local variable in a block, as in"
                    + " { var copy = " + variable + "; ... }, or pass it to a method that runs the job");
        }
    }
}
