/** What a file format or a compression implements, and what it is given. */
@NullMarked
package io.dispatchery.client.io;

import org.jspecify.annotations.NullMarked;
