package io.dispatchery.task.shuffle.key;

import io.dispatchery.task.shuffle.bytecode.Symbol;
import java.util.Collection;
import java.util.SortedMap;
import java.util.TreeMap;

/** Describes the ways of hashing on which two JVMs could differ, by the names of the classes. */
final class HashingReport {
    private final SortedMap<String, String> hashings = new TreeMap<>();

    private HashingReport() {}

    static SortedMap<String, String> of(Collection<KeyShape> shapes) {
        HashingReport report = new HashingReport();
        for (KeyShape shape : shapes) {
            if (shape.kind() == KeyShape.Kind.OWN_EQUALS) {
                report.addWithSuperclasses(shape.type());
            } else if (shape.kind() == KeyShape.Kind.VALUE
                    && !shape.type().getPackageName().equals("java.lang")) {
                report.addSamplesOf(shape.type());
            }
        }
        return report.hashings;
    }

    /** An instance of a superclass may be equal to one of this class, and be met only by another task. */
    private void addWithSuperclasses(Class<?> type) {
        for (Class<?> level = type; !Symbol.isOfJdk(level); level = level.getSuperclass()) {
            KeyShape shape = KeyShape.of(level);
            if (shape.kind() == KeyShape.Kind.OWN_EQUALS) {
                hashings.put(level.getName(), shape.hashing().description());
                if (shape.hashing() instanceof Hashing.ByHashCode) {
                    addSamplesOf(Object.class);
                }
            }
        }
    }

    private void addSamplesOf(Class<?> type) {
        for (Object sample : JdkSamples.ALL) {
            if (type.isInstance(sample)) {
                hashings.put(
                        sample.getClass().getName(), "a hashCode that gives " + sample.hashCode() + " for a sample");
            }
        }
    }
}
