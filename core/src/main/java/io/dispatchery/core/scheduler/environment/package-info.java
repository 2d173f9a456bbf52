/** What the scheduler is given from outside: its settings, the time, and the interfaces that carry out its effects. */
@NullMarked
package io.dispatchery.core.scheduler.environment;

import org.jspecify.annotations.NullMarked;
