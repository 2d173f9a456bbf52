/** What follows when attempts fail, outputs are lost and executors leave, and the budget that each is charged to. */
@NullMarked
package io.dispatchery.core.scheduler.recovery;

import org.jspecify.annotations.NullMarked;
