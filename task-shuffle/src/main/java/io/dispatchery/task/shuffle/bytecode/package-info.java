/** Reads the instructions of a loaded class's methods from its class file. */
@NullMarked
package io.dispatchery.task.shuffle.bytecode;

import org.jspecify.annotations.NullMarked;
