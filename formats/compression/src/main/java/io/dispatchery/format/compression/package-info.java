/** bzip2, xz and zstd, for the files of every format. It is enough to have the module on the class path. */
@NullMarked
package io.dispatchery.format.compression;

import org.jspecify.annotations.NullMarked;
