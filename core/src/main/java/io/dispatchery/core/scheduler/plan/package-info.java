/** Which partitions the jobs need, and which of those can run now. Recovery is the same planning after a loss. */
@NullMarked
package io.dispatchery.core.scheduler.plan;

import org.jspecify.annotations.NullMarked;
