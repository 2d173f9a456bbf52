/** The jobs that have not ended, and the budgets that their tasks have spent. */
@NullMarked
package io.dispatchery.core.scheduler.job;

import org.jspecify.annotations.NullMarked;
