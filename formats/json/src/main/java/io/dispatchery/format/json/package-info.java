/** JSON Lines files as records and beans. Start with {@link io.dispatchery.format.json.JsonLines}. */
@NullMarked
package io.dispatchery.format.json;

import org.jspecify.annotations.NullMarked;
