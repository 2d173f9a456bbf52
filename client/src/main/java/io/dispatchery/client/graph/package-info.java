/**
 * What stands behind a ref. A node waits here for its arguments, and then runs as a job of one value stage. From there on
 * the scheduler's ledger has it: it computes a lost value again, and rolls back what a changed one was used for.
 */
@NullMarked
package io.dispatchery.client.graph;

import org.jspecify.annotations.NullMarked;
