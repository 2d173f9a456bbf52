package io.dispatchery.format.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;

/** How a record or a bean is built. It makes one method handle of that, which the JIT compiler inlines whole. */
sealed interface Factory {
    /**
     * A handle that builds a record. It has the one parameter that the readers share, and returns {@code Object}.
     *
     * @param readers for each field, a handle that returns its value as the field's declared type
     */
    MethodHandle from(List<MethodHandle> readers);

    record OfRecord(MethodHandle constructor) implements Factory {
        @Override
        public MethodHandle from(List<MethodHandle> readers) {
            MethodType source = readers.get(0).type();
            return MethodHandles.permuteArguments(
                            MethodHandles.filterArguments(constructor, 0, readers.toArray(MethodHandle[]::new)),
                            source.changeReturnType(constructor.type().returnType()),
                            new int[readers.size()])
                    .asType(source.changeReturnType(Object.class));
        }
    }

    /** Each setter takes the bean and a value. */
    record OfBean(MethodHandle constructor, List<MethodHandle> setters) implements Factory {
        @Override
        public MethodHandle from(List<MethodHandle> readers) {
            Class<?> source = readers.get(0).type().parameterType(0);
            List<MethodHandle> steps = new ArrayList<>();
            for (int i = 0; i < setters.size(); i++) {
                steps.add(MethodHandles.filterArguments(setters.get(i), 1, readers.get(i))
                        .asType(MethodType.methodType(void.class, Object.class, source)));
            }
            MethodHandle bean = MethodHandles.dropArguments(MethodHandles.identity(Object.class), 1, source);
            return MethodHandles.foldArguments(
                    MethodHandles.foldArguments(bean, inTurn(steps)),
                    constructor.asType(MethodType.methodType(Object.class)));
        }

        /** One handle that takes all the steps. It is a balanced tree, so that a wide bean needs no deep stack. */
        private static MethodHandle inTurn(List<MethodHandle> steps) {
            int half = steps.size() / 2;
            return half == 0
                    ? steps.get(0)
                    : MethodHandles.foldArguments(
                            inTurn(steps.subList(half, steps.size())), inTurn(steps.subList(0, half)));
        }
    }
}
