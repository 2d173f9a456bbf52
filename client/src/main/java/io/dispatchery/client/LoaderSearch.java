package io.dispatchery.client;

import io.dispatchery.api.serializer.ForeignClassException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Finds a class loader that sees every class in what is being encoded. A thread's context class loader need not be its
 * caller's: that of {@code java App.java} is not, nor that of a pool's thread.
 */
final class LoaderSearch {
    private LoaderSearch() {}

    /** Encodes with the first loader, and then with that of each class that turns out to be foreign. */
    static <T> T from(ClassLoader first, Function<ClassLoader, T> encode) {
        List<ClassLoader> tried = new ArrayList<>(0);
        ClassLoader loader = first;
        while (true) {
            try {
                return encode.apply(loader);
            } catch (ForeignClassException foreign) {
                tried.add(loader);
                loader = foreign.classLoader();
                if (loader == null || tried.contains(loader)) {
                    throw foreign;
                }
            }
        }
    }
}
