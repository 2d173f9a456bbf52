/** What the programs of a standalone cluster share, and an operator's access to it. */
@NullMarked
package io.dispatchery.standalone;

import org.jspecify.annotations.NullMarked;
