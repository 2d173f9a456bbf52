/** Helpers for backends that start executors as processes, here or on a cluster manager's nodes. */
@NullMarked
package io.dispatchery.backend.launch;

import org.jspecify.annotations.NullMarked;
