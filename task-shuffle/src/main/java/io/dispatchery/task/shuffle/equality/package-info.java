/** Finds out from a class's code what its {@code equals} compares, and what its {@code hashCode} depends on. */
@NullMarked
package io.dispatchery.task.shuffle.equality;

import org.jspecify.annotations.NullMarked;
