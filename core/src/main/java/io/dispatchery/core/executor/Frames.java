package io.dispatchery.core.executor;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** A task's stack as text of bounded length, without the executor's own frames below the task. */
final class Frames {
    private static final int INNERMOST = 96;
    private static final int OUTERMOST = 32;
    private static final String GAP = "...";

    private Frames() {}

    /** Lists the frames as a stack trace does, the innermost first. */
    static List<String> lines(StackTraceElement[] stack) {
        return abridge(stack, frame -> method(frame) + "(" + source(frame) + ")");
    }

    /** Lists the methods as a flame graph does, the outermost first. */
    static List<String> methods(StackTraceElement[] stack) {
        List<String> methods = abridge(stack, Frames::method);
        Collections.reverse(methods);
        return methods;
    }

    private static List<String> abridge(StackTraceElement[] stack, Function<StackTraceElement, String> format) {
        List<String> frames = new ArrayList<>();
        for (StackTraceElement frame : stack) {
            if (frame.getClassName().startsWith(TaskRunner.class.getName())) {
                break;
            }
            // A hidden class, such as a lambda's, has an address in its name, which differs between executors.
            if (!frame.getClassName().contains("/")) {
                frames.add(format.apply(frame));
            }
        }
        if (frames.size() > INNERMOST + OUTERMOST) {
            frames.subList(INNERMOST, frames.size() - OUTERMOST).clear();
            frames.add(INNERMOST, GAP);
        }
        return frames;
    }

    private static String method(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName();
    }

    private static String source(StackTraceElement frame) {
        if (frame.isNativeMethod()) {
            return "Native Method";
        }
        if (frame.getFileName() == null) {
            return "Unknown Source";
        }
        return frame.getLineNumber() < 0 ? frame.getFileName() : frame.getFileName() + ":" + frame.getLineNumber();
    }
}
