package io.dispatchery.backend.yarn;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.DelegationTokenIssuer;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * The tokens of one application: those that its user holds, and those by which the nodes read its staging directory.
 * Thread-safe.
 */
final class Tokens {
    private final UserGroupInformation user;
    private final DelegationTokenIssuer staging;
    private final @Nullable String renewer;
    private final Credentials submitted;
    private final boolean borrowed;

    /** @param renewer the ResourceManager's principal, if the cluster has Kerberos */
    Tokens(UserGroupInformation user, DelegationTokenIssuer staging, @Nullable String renewer) throws IOException {
        this.user = user;
        this.staging = staging;
        this.renewer = renewer;
        submitted = held();
        borrowed = submitted.numberOfTokens() > 0;
        staging.addDelegationTokens(renewer, submitted);
    }

    /** A driver that runs in another application's container keeps that application's own token to itself. */
    private Credentials held() {
        Credentials all = user.getCredentials();
        Credentials passed = new Credentials();
        all.getSecretKeyMap().forEach(passed::addSecretKey);
        all.getTokenMap().forEach((alias, token) -> {
            if (!token.getKind().equals(AMRMTokenIdentifier.KIND_NAME)) {
                passed.addToken(alias, token);
            }
        });
        return passed;
    }

    /** The ResourceManager renews these while the application runs, but no further than their maximum lifetime. */
    ByteBuffer forSubmission() throws IOException {
        return encode(submitted);
    }

    /** Whether some are the user's, so that YARN must not cancel them at the application's end. */
    boolean areBorrowed() {
        return borrowed;
    }

    /** In the last tenth of a submitted token's life, and after it, each container gets a new one. */
    Credentials forContainer(long nowMillis) throws IOException {
        Credentials credentials = held();
        for (var entry : submitted.getTokenMap().entrySet()) {
            if (credentials.getToken(entry.getKey()) == null && !isOld(entry.getValue(), nowMillis)) {
                credentials.addToken(entry.getKey(), entry.getValue());
            }
        }
        staging.addDelegationTokens(renewer, credentials);
        return credentials;
    }

    private static boolean isOld(Token<?> token, long nowMillis) throws IOException {
        return token.decodeIdentifier() instanceof AbstractDelegationTokenIdentifier life
                && life.getMaxDate() > 0
                && life.getMaxDate() - nowMillis < (life.getMaxDate() - life.getIssueDate()) / 10;
    }

    static ByteBuffer encode(Credentials credentials) throws IOException {
        try (DataOutputBuffer encoded = new DataOutputBuffer()) {
            credentials.writeTokenStorageToStream(encoded);
            return ByteBuffer.wrap(Arrays.copyOf(encoded.getData(), encoded.getLength()));
        }
    }
}
