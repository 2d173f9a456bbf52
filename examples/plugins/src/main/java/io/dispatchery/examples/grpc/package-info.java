/** A transport on gRPC, which brings its own Guava and Netty. */
package io.dispatchery.examples.grpc;
