/**
 * The shapes of classes that have serialization methods, called hooks here: {@code writeObject}, {@code readResolve} and
 * the rest. The streams that a hook is given hand each nested object back to the graph, which chooses its shape anew.
 */
@NullMarked
package io.dispatchery.core.serializer.hook;

import org.jspecify.annotations.NullMarked;
