/**
 * The built-in serializer. It chooses a shape for each class: the user's registered Kryo serializer, one for the JDK's
 * common classes, the class's own serialization methods, or its fields. It also decides which classes may travel.
 */
@NullMarked
package io.dispatchery.core.serializer;

import org.jspecify.annotations.NullMarked;
