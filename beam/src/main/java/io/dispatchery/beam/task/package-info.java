/** The task kind {@code beam}: how an executor runs the steps that were fused into one stage. */
@NullMarked
package io.dispatchery.beam.task;

import org.jspecify.annotations.NullMarked;
