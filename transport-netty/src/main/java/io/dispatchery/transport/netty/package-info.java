/**
 * Frames over TCP. A {@code Socket} is opened with the JDK, watched by one of the {@code EventLoops}, taken through its
 * {@code Greeting} and TLS, and then carries a {@code NettyConnection}.
 */
@NullMarked
package io.dispatchery.transport.netty;

import org.jspecify.annotations.NullMarked;
