package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.DispatcheryException;
import java.io.InvalidObjectException;
import java.io.ObjectInputValidation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The checks that hooks have registered for the end of a value. */
final class Validations {
    private record Entry(ObjectInputValidation validation, int priority) {}

    private final List<Entry> entries = new ArrayList<>();

    void add(ObjectInputValidation validation, int priority) {
        entries.add(new Entry(validation, priority));
    }

    /** As in Java serialization, the highest priority goes first, and among equals the latest. */
    void run() {
        entries.sort(Comparator.comparingInt(Entry::priority));
        for (int i = entries.size() - 1; i >= 0; i--) {
            ObjectInputValidation validation = entries.get(i).validation;
            try {
                validation.validateObject();
            } catch (InvalidObjectException | RuntimeException e) {
                throw new DispatcheryException(
                        "cannot read " + validation.getClass().getName() + ": " + e, e);
            }
        }
    }
}
