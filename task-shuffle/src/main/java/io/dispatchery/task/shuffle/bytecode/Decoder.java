package io.dispatchery.task.shuffle.bytecode;

import io.dispatchery.task.shuffle.bytecode.Instruction.Op;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns the bytes of a method into instructions. The numbers are the opcodes of JVMS 6.5. */
final class Decoder {
    private static final int FIRST_ARITHMETIC = 96;

    /** The slots that each opcode from {@code iadd} to {@code dcmpg} takes and leaves, but for {@code iinc}. */
    private static final String POPS =
            "24242424242424242424" + "1212" + "232323" + "242424" + "0111222111222111" + "42244";

    private static final String PUSHES =
            "12121212121212121212" + "1212" + "121212" + "121212" + "0212112122121111" + "11111";

    private final ByteBuffer code;
    private final ConstantPool pool;
    private int start;

    private Decoder(ByteBuffer code, ConstantPool pool) {
        this.code = code;
        this.pool = pool;
    }

    /** Decodes a {@code Code} attribute, or returns null if it has an opcode that is not known. */
    static @Nullable Code decode(byte[] attribute, ConstantPool pool) {
        ByteBuffer bytes = ByteBuffer.wrap(attribute);
        int length = bytes.getInt(4);
        Decoder decoder = new Decoder(bytes.slice(8, length), pool);
        SortedMap<Integer, Instruction> instructions = new TreeMap<>();
        while (decoder.code.hasRemaining()) {
            Instruction instruction = decoder.next();
            if (instruction == null) {
                return null;
            }
            instructions.put(decoder.start, instruction);
        }
        return new Code(bytes.getChar(2), bytes.getChar(8 + length) > 0, instructions);
    }

    private @Nullable Instruction next() {
        start = code.position();
        boolean wide = (code.get(start) & 0xFF) == 196;
        int opcode = code.position(wide ? start + 1 : start).get() & 0xFF;
        if (opcode <= 20) {
            return constant(opcode);
        } else if (opcode <= 95) {
            return move(opcode, wide);
        } else if (opcode == 132) {
            int local = index(wide);
            code.position(code.position() + (wide ? 2 : 1));
            return plain(Op.STORE, 0, 0, local);
        } else if (opcode <= 152) {
            int row = opcode - FIRST_ARITHMETIC;
            return plain(opcode >= 148 ? Op.COMPARE : Op.OTHER, POPS.charAt(row) - '0', PUSHES.charAt(row) - '0', 0);
        }
        return opcode <= 177 || opcode >= 198 ? control(opcode) : access(opcode);
    }

    private Instruction constant(int opcode) {
        return switch (opcode) {
            case 0 -> plain(Op.OTHER, 0, 0, 0);
            case 1, 11, 12, 13 -> plain(Op.OTHER, 0, 1, 0);
            case 9, 10, 14, 15 -> plain(Op.OTHER, 0, 2, 0);
            case 16 -> plain(Op.INT_CONSTANT, 0, 1, code.get());
            case 17 -> plain(Op.INT_CONSTANT, 0, 1, code.getShort());
            case 18, 19, 20 ->
                plain(pool.isLiteral(index(opcode != 18)) ? Op.OTHER : Op.CLASS_CONSTANT, 0, opcode == 20 ? 2 : 1, 0);
            default -> plain(Op.INT_CONSTANT, 0, 1, opcode - 3);
        };
    }

    /** The loads and stores come in runs by type: {@code int}, {@code long}, {@code float}, {@code double}, others. */
    private Instruction move(int opcode, boolean wide) {
        if (opcode <= 25) {
            return plain(Op.LOAD, 0, slots(opcode - 21), index(wide));
        } else if (opcode <= 45) {
            return plain(Op.LOAD, 0, slots((opcode - 26) / 4), (opcode - 26) % 4);
        } else if (opcode <= 53) {
            return plain(Op.OTHER, 2, slots(opcode - 46), 0);
        } else if (opcode <= 58) {
            return plain(Op.STORE, slots(opcode - 54), 0, index(wide));
        } else if (opcode <= 78) {
            return plain(Op.STORE, slots((opcode - 59) / 4), 0, (opcode - 59) % 4);
        } else if (opcode <= 86) {
            return plain(Op.PUT_ELSEWHERE, 2 + slots(opcode - 79), 0, 0);
        } else if (opcode <= 88) {
            return plain(Op.OTHER, opcode - 86, 0, 0);
        } else if (opcode == 95) {
            return plain(Op.SWAP, 2, 2, 0);
        }
        int copied = (opcode - 89) / 3 + 1;
        int taken = copied + (opcode - 89) % 3;
        return plain(Op.DUPLICATE, taken, taken + copied, 0);
    }

    private @Nullable Instruction control(int opcode) {
        return switch (opcode) {
            case 153, 154 -> branch(Op.IF_ZERO, 1, opcode == 153);
            case 155, 156, 157, 158 -> branch(Op.OTHER, 1, true);
            case 159, 160, 165, 166 -> branch(Op.IF_SAME, 2, opcode % 2 == 1);
            case 161, 162, 163, 164 -> branch(Op.OTHER, 2, true);
            case 198, 199 -> branch(Op.IF_NULL, 1, opcode == 198);
            case 167 -> jump(Op.OTHER, 0, List.of(start + code.getShort()));
            case 200 -> jump(Op.OTHER, 0, List.of(start + code.getInt()));
            case 170, 171 -> jump(Op.OTHER, 1, cases(opcode == 170));
            case 172, 173, 174, 175, 176 -> jump(Op.RETURN, slots(opcode - 172), List.of());
            case 177 -> jump(Op.RETURN, 0, List.of());
            default -> null;
        };
    }

    private Instruction access(int opcode) {
        return switch (opcode) {
            case 188 -> plain(Op.OTHER, 1, 1, code.get());
            case 189 -> plain(Op.OTHER, 1, 1, code.getChar());
            case 190 -> plain(Op.OTHER, 1, 1, 0);
            case 191 -> jump(Op.OTHER, 1, List.of());
            case 194, 195 -> plain(Op.OTHER, 1, 0, 0);
            default -> named(opcode, pool.symbol(code.getChar()));
        };
    }

    private Instruction named(int opcode, Symbol symbol) {
        if (opcode == 185 || opcode == 186) {
            code.position(code.position() + 2);
        }
        return switch (opcode) {
            case 178 -> naming(Op.GET_STATIC, 0, symbol.valueSlots(), symbol);
            case 179 -> naming(Op.PUT_ELSEWHERE, symbol.valueSlots(), 0, symbol);
            case 180 -> naming(Op.GET_FIELD, 1, symbol.valueSlots(), symbol);
            case 181 -> naming(Op.PUT_FIELD, 1 + symbol.valueSlots(), 0, symbol);
            case 182, 185 -> naming(Op.CALL_VIRTUAL, 1 + symbol.argumentSlots(), symbol.valueSlots(), symbol);
            case 183 -> naming(Op.CALL_SPECIAL, 1 + symbol.argumentSlots(), symbol.valueSlots(), symbol);
            case 184 -> naming(Op.CALL_STATIC, symbol.argumentSlots(), symbol.valueSlots(), symbol);
            case 186 -> naming(Op.CALL_DYNAMIC, symbol.argumentSlots(), symbol.valueSlots(), symbol);
            case 187 -> naming(Op.NEW, 0, 1, symbol);
            case 192 -> naming(Op.CAST, 1, 1, symbol);
            case 193 -> naming(Op.INSTANCE_OF, 1, 1, symbol);
            default -> naming(Op.NEW, code.get() & 0xFF, 1, symbol);
        };
    }

    private List<Integer> cases(boolean isTable) {
        code.position((code.position() + 3) & ~3);
        List<Integer> targets = new ArrayList<>(List.of(start + code.getInt()));
        int first = code.getInt();
        for (int count = isTable ? code.getInt() - first + 1 : first; count > 0; count--) {
            targets.add(
                    start + code.position(code.position() + (isTable ? 0 : 4)).getInt());
        }
        return targets;
    }

    private Instruction branch(Op op, int pops, boolean jumpsIfItHolds) {
        int target = start + code.getShort();
        return jump(op, pops, jumpsIfItHolds ? List.of(target, code.position()) : List.of(code.position(), target));
    }

    private static Instruction jump(Op op, int pops, List<Integer> next) {
        return new Instruction(op, pops, 0, 0, null, next);
    }

    private Instruction plain(Op op, int pops, int pushes, int number) {
        return new Instruction(op, pops, pushes, number, null, List.of(code.position()));
    }

    private Instruction naming(Op op, int pops, int pushes, Symbol symbol) {
        return new Instruction(op, pops, pushes, 0, symbol, List.of(code.position()));
    }

    private int index(boolean wide) {
        return wide ? code.getChar() : code.get() & 0xFF;
    }

    private static int slots(int placeInRun) {
        return placeInRun == 1 || placeInRun == 3 ? 2 : 1;
    }
}
