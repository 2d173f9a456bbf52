/** What a turn has for the outside, and when it is sent: messages to executors, events for listeners, and the log. */
@NullMarked
package io.dispatchery.core.scheduler.outbox;

import org.jspecify.annotations.NullMarked;
