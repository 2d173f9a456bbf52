/** Class loaders for the jars that users name: programs, plugins and libraries. */
@NullMarked
package io.dispatchery.core.jar;

import org.jspecify.annotations.NullMarked;
