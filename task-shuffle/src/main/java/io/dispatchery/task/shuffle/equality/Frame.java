package io.dispatchery.task.shuffle.equality;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The state of a method before the instruction at an offset. A {@code long} or {@code double} fills two slots. */
record Frame(int offset, List<Operand> locals, List<Operand> stack) {
    static Frame entering(int localSlots, List<Operand> arguments) {
        List<Operand> locals = new ArrayList<>(arguments);
        locals.addAll(Collections.nCopies(localSlots - arguments.size(), Operand.Plain.UNKNOWN));
        return new Frame(0, locals, List.of());
    }

    List<Operand> top(int slots) {
        return List.copyOf(stack.subList(stack.size() - slots, stack.size()));
    }

    /** The frame at another offset, with the topmost slots replaced. */
    Frame moved(int next, int pops, List<Operand> pushed) {
        List<Operand> newStack = new ArrayList<>(stack.subList(0, stack.size() - pops));
        newStack.addAll(pushed);
        return new Frame(next, locals, newStack);
    }

    Frame storing(int local, List<Operand> slots) {
        List<Operand> newLocals = new ArrayList<>(locals);
        for (int i = 0; i < slots.size(); i++) {
            newLocals.set(local + i, slots.get(i));
        }
        return new Frame(offset, newLocals, stack);
    }
}
