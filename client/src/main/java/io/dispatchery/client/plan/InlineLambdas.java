package io.dispatchery.client.plan;

import io.dispatchery.task.shuffle.bytecode.ClassFiles;
import io.dispatchery.task.shuffle.bytecode.Code;
import io.dispatchery.task.shuffle.bytecode.Instruction;
import io.dispatchery.task.shuffle.bytecode.Instruction.Op;
import java.lang.StackWalker.StackFrame;
import java.util.Map;
import java.util.TreeMap;

/** Tells from a caller's bytecode whether a lambda is written in the call itself, so that no other call can get it. */
final class InlineLambdas {
    private InlineLambdas() {}

    /**
     * Whether the frame is calling a method of this package with a lambda that it has just made, and only variables
     * and constants after that. False if the code is not available.
     */
    static boolean isPassedBy(StackFrame frame, String calledPackage) {
        Code code;
        try {
            code = new ClassFiles().codeOf(frame.getDeclaringClass(), frame.getMethodName(), frame.getDescriptor());
        } catch (RuntimeException e) {
            return false;
        }
        int offset = frame.getByteCodeIndex();
        Instruction call = code == null ? null : code.byOffset().get(offset);
        if (code == null
                || call == null
                || call.op() != Op.CALL_VIRTUAL
                || !call.named().owner().startsWith(calledPackage + ".")) {
            return false;
        }
        TreeMap<Integer, Instruction> instructions = new TreeMap<>(code.byOffset());
        // The call takes its receiver too. Each argument must be the work of one instruction, from the last to the
        // first.
        for (int argument = call.pops() - 1; argument > 0; argument--) {
            Map.Entry<Integer, Instruction> before = instructions.lowerEntry(offset);
            if (before == null || waysTo(offset, code) > 1) {
                return false;
            } else if (argument == 1) {
                return before.getValue().op() == Op.CALL_DYNAMIC;
            } else if (before.getValue().pops() != 0 || before.getValue().pushes() != 1) {
                return false;
            }
            offset = before.getKey();
        }
        return false;
    }

    private static long waysTo(int offset, Code code) {
        return code.instructions().stream()
                .filter(instruction -> instruction.next().contains(offset))
                .count();
    }
}
