/** Which ready partition runs next, and on which executor. */
@NullMarked
package io.dispatchery.core.scheduler.placement;

import org.jspecify.annotations.NullMarked;
