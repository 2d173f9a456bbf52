/** Lists, opens and publishes files on any file system, for every format alike. */
@NullMarked
package io.dispatchery.client.storage;

import org.jspecify.annotations.NullMarked;
