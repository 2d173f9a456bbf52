/** The shapes of the JDK's common collections, of its value classes, and of its classes that are not serializable. */
@NullMarked
package io.dispatchery.core.serializer.jdk;

import org.jspecify.annotations.NullMarked;
