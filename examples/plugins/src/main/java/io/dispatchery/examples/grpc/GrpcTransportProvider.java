package io.dispatchery.examples.grpc;

import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.transport.Transport;

/** Provides the transport {@code grpc}. */
public final class GrpcTransportProvider implements Transport.Provider {
    @Override
    public String name() {
        return "grpc";
    }

    @Override
    public Transport create(PluginContext context) {
        return new GrpcTransport();
    }
}
