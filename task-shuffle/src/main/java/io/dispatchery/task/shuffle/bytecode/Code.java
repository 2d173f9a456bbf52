package io.dispatchery.task.shuffle.bytecode;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.SortedMap;

/**
 * The body of a method.
 *
 * @param locals how many slots its local variables take
 * @param catches whether it has an exception handler
 */
public record Code(int locals, boolean catches, SortedMap<Integer, Instruction> byOffset) {
    public Instruction at(int offset) {
        return requireNonNull(byOffset.get(offset));
    }

    public Collection<Instruction> instructions() {
        return byOffset.values();
    }
}
