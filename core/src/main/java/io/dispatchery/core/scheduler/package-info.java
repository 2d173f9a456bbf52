/**
 * The driver's state machine: events and time in, effects out. It takes no lock and does no I/O.
 *
 * <p>Each sub-package owns its state, and uses only those before it: {@code environment}, {@code outbox}, {@code cluster},
 * {@code graph}, {@code job}, {@code attempt}, {@code plan}, {@code placement}, {@code recovery}.
 */
@NullMarked
package io.dispatchery.core.scheduler;

import org.jspecify.annotations.NullMarked;
