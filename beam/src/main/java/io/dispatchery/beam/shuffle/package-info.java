/** How elements go from one stage to the next, encoded by their Beam coders: as they are, or grouped by key and window. */
@NullMarked
package io.dispatchery.beam.shuffle;

import org.jspecify.annotations.NullMarked;
