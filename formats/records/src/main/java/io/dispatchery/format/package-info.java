/** What a record or a bean can say about how it is stored, in every format. */
@NullMarked
package io.dispatchery.format;

import org.jspecify.annotations.NullMarked;
