/** The encoding of a graph of objects: tags, references, depth and the names of classes. A shape supplies the rest. */
@NullMarked
package io.dispatchery.core.serializer.graph;

import org.jspecify.annotations.NullMarked;
