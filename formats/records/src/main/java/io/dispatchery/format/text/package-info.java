/** Reads numbers, dates and other values from text, for CSV and JSON Lines. Users need nothing here. */
@NullMarked
package io.dispatchery.format.text;

import org.jspecify.annotations.NullMarked;
