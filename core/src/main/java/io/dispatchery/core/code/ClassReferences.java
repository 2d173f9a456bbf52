package io.dispatchery.core.code;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads which classes a class file names in its constant pool, as section 4.4 of the JVM's specification lays it out. */
final class ClassReferences {
    private ClassReferences() {}

    /** Their binary names, without arrays. There are none if the file is damaged, or of a format that is unknown here. */
    static List<String> of(byte[] classFile) {
        try {
            return read(new DataInputStream(new ByteArrayInputStream(classFile)));
        } catch (IOException e) {
            return List.of();
        }
    }

    private static List<String> read(DataInputStream in) throws IOException {
        in.skipNBytes(8); // These are the magic number and the version.
        String[] texts = new String[in.readUnsignedShort()];
        List<Integer> classes = new ArrayList<>();
        for (int index = 1; index < texts.length; index++) {
            int tag = in.readUnsignedByte();
            switch (tag) {
                case 1 -> texts[index] = in.readUTF();
                case 7 -> classes.add(in.readUnsignedShort());
                case 8, 16, 19, 20 -> in.skipNBytes(2);
                case 15 -> in.skipNBytes(3);
                case 3, 4, 9, 10, 11, 12, 17, 18 -> in.skipNBytes(4);
                case 5, 6 -> {
                    // A long or a double takes two places.
                    in.skipNBytes(8);
                    index++;
                }
                default -> throw new IOException("a constant has the tag " + tag);
            }
        }
        List<String> names = new ArrayList<>();
        for (int index : classes) {
            if (index < texts.length && texts[index] != null && !texts[index].startsWith("[")) {
                names.add(texts[index].replace('/', '.'));
            }
        }
        return names;
    }
}
