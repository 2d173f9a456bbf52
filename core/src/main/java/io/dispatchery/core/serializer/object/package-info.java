/** The shapes of the language's own kinds of object: plain classes, records, enums, arrays, lambdas and proxies. */
@NullMarked
package io.dispatchery.core.serializer.object;

import org.jspecify.annotations.NullMarked;
