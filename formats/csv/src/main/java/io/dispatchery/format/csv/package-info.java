/** CSV files as records and beans. Start with {@link io.dispatchery.format.csv.Csv}. */
@NullMarked
package io.dispatchery.format.csv;

import org.jspecify.annotations.NullMarked;
