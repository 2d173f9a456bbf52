/**
 * Moves partitions of any size between tasks and the driver's disk, in chunks. Streams and checkpoints are built on it.
 */
@NullMarked
package io.dispatchery.client.transfer;

import org.jspecify.annotations.NullMarked;
