package io.dispatchery.testkit.simulator;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Loads a copy of the simulator, and of a scheduler that counts its {@link Steps}. A step is a call of one of its methods,
 * a round of one of its loops, or an element that it has the JDK copy.
 */
final class CountingLoader extends ClassLoader {
    private static final String SCHEDULER = "io.dispatchery.core.scheduler.";
    private static final String STEPS = Type.getInternalName(Steps.class);

    CountingLoader() {
        super(CountingLoader.class.getClassLoader());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        boolean simulator = name.startsWith(Steps.class.getPackageName()) && !name.equals(Steps.class.getName());
        if (!simulator && !name.startsWith(SCHEDULER)) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream in = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
            byte[] bytes = simulator ? in.readAllBytes() : instrument(in.readAllBytes());
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private static byte[] instrument(byte[] original) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        ClassVisitor counting = new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return new CountingMethod(super.visitMethod(access, name, type, generic, thrown));
            }
        };
        new ClassReader(original).accept(counting, 0);
        return writer.toByteArray();
    }

    private static final class CountingMethod extends MethodVisitor {
        private final Set<Label> passed = new HashSet<>();

        CountingMethod(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public void visitCode() {
            super.visitCode();
            count("one", "()V");
        }

        @Override
        public void visitLabel(Label label) {
            passed.add(label);
            super.visitLabel(label);
        }

        @Override
        public void visitJumpInsn(int opcode, Label target) {
            if (passed.contains(target)) {
                count("one", "()V");
            }
            super.visitJumpInsn(opcode, target);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String type, boolean onInterface) {
            if (owner.startsWith("java/util/") && type.contains("Ljava/util/Collection;)")) {
                super.visitInsn(Opcodes.DUP);
                count("addSizeOf", "(Ljava/util/Collection;)V");
            } else if (owner.equals("java/util/Arrays") && name.equals("copyOf") && type.contains("I)")) {
                super.visitInsn(Opcodes.DUP);
                count("add", "(I)V");
            }
            super.visitMethodInsn(opcode, owner, name, type, onInterface);
        }

        private void count(String method, String type) {
            super.visitMethodInsn(Opcodes.INVOKESTATIC, STEPS, method, type, false);
        }
    }
}
