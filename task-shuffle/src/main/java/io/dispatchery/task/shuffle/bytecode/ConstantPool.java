package io.dispatchery.task.shuffle.bytecode;

import java.io.DataInputStream;
import java.io.IOException;

/** The names in a class file (JVMS 4.4). */
final class ConstantPool {
    private static final int CLASS = 7;
    private static final int INVOKE_DYNAMIC = 18;

    private final Class<?> type;
    private final int[] tags;
    private final String[] texts;

    /** For each entry that refers to others, the indexes of one or two of them. */
    private final int[] firsts;

    private final int[] seconds;

    ConstantPool(Class<?> type, DataInputStream in) throws IOException {
        this.type = type;
        int count = in.readUnsignedShort();
        tags = new int[count];
        texts = new String[count];
        firsts = new int[count];
        seconds = new int[count];
        int index = 1;
        while (index < count) {
            tags[index] = in.readUnsignedByte();
            switch (tags[index]) {
                case 1 -> texts[index] = in.readUTF();
                case 3, 4 -> in.skipNBytes(4);
                case 5, 6 -> {
                    in.skipNBytes(8);
                    index++;
                }
                case CLASS, 8, 16, 19, 20 -> firsts[index] = in.readUnsignedShort();
                case 9, 10, 11, 12, 17, INVOKE_DYNAMIC -> {
                    firsts[index] = in.readUnsignedShort();
                    seconds[index] = in.readUnsignedShort();
                }
                case 15 -> in.skipNBytes(3);
                default -> throw new IOException("unknown kind of constant " + tags[index]);
            }
            index++;
        }
    }

    String text(int index) {
        return texts[index];
    }

    /** Whether the constant is a number or a string. */
    boolean isLiteral(int index) {
        return tags[index] <= 8 && tags[index] != CLASS;
    }

    Symbol symbol(int index) {
        if (tags[index] == CLASS) {
            return new Symbol(type, className(index), "", "");
        }
        int nameAndType = seconds[index];
        String owner = tags[index] == INVOKE_DYNAMIC ? "" : className(firsts[index]);
        return new Symbol(type, owner, texts[firsts[nameAndType]], texts[seconds[nameAndType]]);
    }

    private String className(int index) {
        return texts[firsts[index]].replace('/', '.');
    }
}
