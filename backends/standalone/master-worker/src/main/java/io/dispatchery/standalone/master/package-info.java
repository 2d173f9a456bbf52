/** The Master, which shares Workers among applications. */
@NullMarked
package io.dispatchery.standalone.master;

import org.jspecify.annotations.NullMarked;
