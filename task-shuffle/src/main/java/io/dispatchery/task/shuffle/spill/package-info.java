/** Holding more records than memory does, for any task kind: buffering them for segments, sorting them and grouping them. */
@NullMarked
package io.dispatchery.task.shuffle.spill;

import org.jspecify.annotations.NullMarked;
