package io.dispatchery.api.rpc;

import io.dispatchery.api.DispatcheryException;
import org.jspecify.annotations.Nullable;

/** A connection or an ask failed. */
public sealed class RpcException extends DispatcheryException permits WrongSecretException {
    private static final long serialVersionUID = 1;

    public RpcException(String message) {
        super(message);
    }

    public RpcException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
