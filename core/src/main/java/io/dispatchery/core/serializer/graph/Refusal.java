package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.task.PermanentFailureException;
import java.util.ArrayList;
import java.util.List;

/** An object cannot travel. The places that lead to it are added on the way out, so that writing keeps no trail. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int PLACES_SHOWN = 8;

    private final Class<?> culprit;
    private final transient List<String> places = new ArrayList<>();
    private boolean placed;

    public Refusal(Class<?> culprit, String remedy) {
        super(remedy, null, false, false);
        this.culprit = culprit;
    }

    private static String nameOf(Class<?> type) {
        return type.isHidden() && type.getInterfaces().length > 0
                ? "a " + type.getInterfaces()[0].getName() + " lambda in "
                        + type.getName().split("\\$\\$", -1)[0]
                : type.getTypeName();
    }

    /** Says where the object that is being written holds the next one on the way to the culprit. */
    public Refusal in(String place) {
        if (places.size() < PLACES_SHOWN) {
            places.add(place);
        }
        placed = true;
        return this;
    }

    /** Gives a place in an object that is on the way, if its shape has given none. */
    Refusal leaving(Shape shape, Class<?> type) {
        if (!placed && (type != culprit || !places.isEmpty())) {
            in("an element of " + shape.name);
        }
        placed = false;
        return this;
    }

    /** The error for the user. Another attempt would meet the same object, so it asks for none. */
    PermanentFailureException explain() {
        String place = places.isEmpty() ? "" : ": it is in " + String.join(", in ", places);
        return new PermanentFailureException(nameOf(culprit) + " cannot be serialized" + place + ". " + getMessage());
    }
}
