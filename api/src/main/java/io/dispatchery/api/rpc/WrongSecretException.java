package io.dispatchery.api.rpc;

/** The two ends of a connection could not prove the same secret, so trying again is of no use. */
public final class WrongSecretException extends RpcException {
    private static final long serialVersionUID = 1;

    public WrongSecretException(String message) {
        super(message);
    }
}
