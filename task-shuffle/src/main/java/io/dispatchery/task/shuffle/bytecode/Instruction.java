package io.dispatchery.task.shuffle.bytecode;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One instruction of a method. A {@code long} or {@code double} takes two slots of the stack, as it does in the JVM.
 *
 * @param pops how many slots it takes from the stack
 * @param pushes how many slots it leaves there
 * @param number the value of a constant, or the index of a local variable
 * @param next the offsets at which the method may go on, of which a condition that holds chooses the first
 */
public record Instruction(
        Op op, int pops, int pushes, int number, @Nullable Symbol symbol, List<Integer> next) {
    /** What an instruction does, in no more detail than the analyses need. */
    public enum Op {
        INT_CONSTANT,
        /** Loads a class, or another constant that is an object of this JVM. */
        CLASS_CONSTANT,
        LOAD,
        /** Sets a local variable from the stack, or increments it if it takes nothing. */
        STORE,
        /** Puts a copy of the topmost slots below those that it takes. */
        DUPLICATE,
        SWAP,
        /** Gives zero if two numbers are equal. */
        COMPARE,
        IF_ZERO,
        IF_NULL,
        IF_SAME,
        RETURN,
        GET_FIELD,
        GET_STATIC,
        PUT_FIELD,
        /** Stores a value in an array or a static field. */
        PUT_ELSEWHERE,
        CALL_VIRTUAL,
        CALL_SPECIAL,
        CALL_STATIC,
        CALL_DYNAMIC,
        NEW,
        CAST,
        INSTANCE_OF,
        /** Anything else: arithmetic, other constants, other jumps, and reading arrays. */
        OTHER
    }

    /** The class, field or method that the instruction names. */
    public Symbol named() {
        return requireNonNull(symbol);
    }

    public boolean isCall() {
        return op == Op.CALL_VIRTUAL || op == Op.CALL_SPECIAL || op == Op.CALL_STATIC || op == Op.CALL_DYNAMIC;
    }
}
