/** Runs the Kryo serializers that users register, on the user's own Kryo. */
@NullMarked
package io.dispatchery.core.serializer.registered;

import org.jspecify.annotations.NullMarked;
