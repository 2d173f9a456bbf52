/** Takes records and beans apart and builds them, for the formats. Users need nothing here. */
@NullMarked
package io.dispatchery.format.record;

import org.jspecify.annotations.NullMarked;
