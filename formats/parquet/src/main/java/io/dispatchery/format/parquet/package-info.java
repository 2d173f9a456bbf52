/** Parquet files as records and beans. Start with {@link io.dispatchery.format.parquet.Parquet}. */
@NullMarked
package io.dispatchery.format.parquet;

import org.jspecify.annotations.NullMarked;
