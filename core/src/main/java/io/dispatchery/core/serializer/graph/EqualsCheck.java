package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.bytes.ByteSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a value back, to see that the copies of certain objects in it equal their originals. */
final class EqualsCheck {
    private record Claim(Object original, int number, String remedy) {}

    private final List<Claim> claims = new ArrayList<>(0);
    /** Writing the value again up to this object finds the fields that lead to it. */
    private @Nullable Object culprit;

    private String reason = "";

    boolean isEmpty() {
        return claims.isEmpty();
    }

    void add(Object original, int number, String remedy) {
        if (original == culprit) {
            throw new Refusal(original.getClass(), reason);
        }
        claims.add(new Claim(original, number, remedy));
    }

    /** Returns false if the value should be written again, to have it refused with the place of the culprit. */
    boolean passes(ByteSource written, Catalog catalog, @Nullable Dictionary dictionary) {
        if (dictionary != null) {
            dictionary.teachOwnCatalog();
        }
        List<@Nullable Object> copies = new GraphReader(catalog).readObjects(written);
        // The innermost object comes first, since it may be why those that hold it differ.
        for (int i = claims.size() - 1; i >= 0; i--) {
            Claim claim = claims.get(i);
            String fault = compare(claim.original, copies.get(claim.number));
            if (fault != null) {
                reason = "It is not Serializable, and " + fault + ". " + claim.remedy;
                if (culprit != null) {
                    throw new Refusal(claim.original.getClass(), reason);
                }
                culprit = claim.original;
                return false;
            }
        }
        return true;
    }

    private static @Nullable String compare(Object original, @Nullable Object copy) {
        try {
            return original.equals(copy) ? null : "a copy of it does not equal it";
        } catch (RuntimeException e) {
            return "comparing it with a copy throws " + e;
        } catch (StackOverflowError e) {
            if (!DeepStack.isCurrent()) {
                throw e;
            }
            return "comparing it with a copy never ends";
        }
    }

    void clear() {
        claims.clear();
    }

    void forgetFailure() {
        culprit = null;
    }
}
