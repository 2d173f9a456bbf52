package io.dispatchery.core.rpc;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.WrongSecretException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.concurrent.CompletableFuture;

/**
 * Both ends prove the secret: challenge, response, welcome. A proof is an HMAC over its author's role, a fresh nonce
 * from each end and the channel's identity, so it is of no use in the other direction, later or elsewhere. The
 * listening end proves second, and so gives a stranger nothing to guess the secret from.
 */
final class Handshake implements Link.Listener {
    private static final int VERSION = 1;
    private static final int NONCE_BYTES = 32;

    /** Part of the protocol: the end that finds a proof wrong says goodbye with these words. */
    private static final String WRONG_SECRET = "wrong secret, or the connection was relayed; give both ends the same"
            + " secret in DISPATCHERY_SECRET or secret.file, and for a tunnel on loopback set tls.loopback";

    /** The node's part in a handshake. */
    interface Door {
        /** An incoming link has proved the secret, and has not yet been told so. */
        void proved(Link link);

        /** The handshake is over, so other frames may follow. */
        Peer admit(Link link);
    }

    private final Link link;
    private final Secret secret;
    private final Door door;
    private final CompletableFuture<Peer> outcome = new CompletableFuture<>();
    private final byte[] ownNonce = new byte[NONCE_BYTES];
    private byte[] otherNonce = {};
    private Kind expected;

    Handshake(Link link, Secret secret, SecureRandom random, boolean listening, Door door) {
        this.link = link;
        this.secret = secret;
        this.door = door;
        this.expected = listening ? Kind.RESPONSE : Kind.CHALLENGE;
        random.nextBytes(ownNonce);
    }

    /** Fails with an {@link RpcException} that gives the reason. */
    CompletableFuture<Peer> outcome() {
        return outcome;
    }

    void start() {
        if (expected == Kind.RESPONSE) {
            ByteSink challenge = Kind.CHALLENGE.begin();
            challenge.writeInt(VERSION);
            challenge.writeBytes(ownNonce);
            link.send(challenge);
        }
        link.start(this);
        String reason = link.endReason();
        if (reason != null) {
            onEnding(reason);
        }
    }

    @Override
    public void onMessage(Kind kind, ByteSource fields, int length) {
        if (kind != expected) {
            throw new RpcException("a " + kind + " frame came before the secret was proved");
        }
        if (kind == Kind.CHALLENGE) {
            respond(fields);
        } else if (kind == Kind.RESPONSE) {
            otherNonce = fields.readBytes();
            check(fields.readBytes(), proof("connecting", otherNonce, ownNonce));
            ByteSink welcome = Kind.WELCOME.begin();
            welcome.writeBytes(proof("listening", otherNonce, ownNonce));
            door.proved(link);
            link.send(welcome);
            outcome.complete(door.admit(link));
        } else {
            check(fields.readBytes(), proof("listening", ownNonce, otherNonce));
            outcome.complete(door.admit(link));
        }
    }

    private void respond(ByteSource challenge) {
        int version = challenge.readInt();
        if (version != VERSION) {
            throw new RpcException("the listening end speaks RPC version " + version + " and the connecting end "
                    + VERSION + "; run the same release on both");
        }
        otherNonce = challenge.readBytes();
        expected = Kind.WELCOME;
        ByteSink response = Kind.RESPONSE.begin();
        response.writeBytes(ownNonce);
        response.writeBytes(proof("connecting", ownNonce, otherNonce));
        link.send(response);
    }

    private byte[] proof(String role, byte[] connectingNonce, byte[] listeningNonce) {
        ByteSink statement = new ByteSink(256);
        statement.writeString("dispatchery-rpc");
        statement.writeInt(VERSION);
        statement.writeString(role);
        statement.writeBytes(connectingNonce);
        statement.writeBytes(listeningNonce);
        statement.writeBytes(link.connection().channelId());
        return secret.sign(statement.toByteArray());
    }

    private static void check(byte[] given, byte[] right) {
        if (!MessageDigest.isEqual(right, given)) {
            throw new WrongSecretException(WRONG_SECRET);
        }
    }

    @Override
    public void onEnding(String reason) {
        outcome.completeExceptionally(
                reason.equals(WRONG_SECRET) ? new WrongSecretException(reason) : new RpcException(reason));
    }

    @Override
    public void onEnded(String reason) {}
}
