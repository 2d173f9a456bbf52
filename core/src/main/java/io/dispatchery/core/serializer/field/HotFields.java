package io.dispatchery.core.serializer.field;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@link FieldHandles} for some fields of one class. Making one takes milliseconds, so each is null until it has been asked
 * for often, and the caller does the same by reflection meanwhile. Races on its fields are harmless.
 */
public final class HotFields {
    /** How often a handle is asked for before it is made. */
    public static final int OFTEN = 10_000;

    private final List<Fields.Slot> slots;
    private @Nullable MethodHandle writer;
    private @Nullable MethodHandle reader;
    private @Nullable MethodHandle copier;
    private int writes;
    private int reads;
    private int copies;

    public HotFields(List<Fields.Slot> slots) {
        this.slots = slots;
    }

    public @Nullable MethodHandle writer() throws ReflectiveOperationException {
        if (writes < OFTEN && ++writes == OFTEN) {
            writer = FieldHandles.writer(slots);
        }
        return writer;
    }

    /** A class is read either by this or by {@link #maker}. */
    public @Nullable MethodHandle reader() throws ReflectiveOperationException {
        if (reads < OFTEN && ++reads == OFTEN) {
            reader = FieldHandles.reader(slots);
        }
        return reader;
    }

    public @Nullable MethodHandle maker(Constructor<?> constructor) throws ReflectiveOperationException {
        if (reads < OFTEN && ++reads == OFTEN) {
            reader = FieldHandles.maker(constructor, slots);
        }
        return reader;
    }

    public @Nullable MethodHandle copier() throws ReflectiveOperationException {
        if (copies < OFTEN && ++copies == OFTEN) {
            copier = FieldHandles.copier(slots);
        }
        return copier;
    }
}
