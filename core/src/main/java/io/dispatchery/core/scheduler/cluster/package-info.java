/** The executors: those that have registered, what each has free, and those that were asked of the backend. */
@NullMarked
package io.dispatchery.core.scheduler.cluster;

import org.jspecify.annotations.NullMarked;
