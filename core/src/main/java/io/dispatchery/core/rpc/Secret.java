package io.dispatchery.core.rpc;

import static io.dispatchery.api.backend.ExecutorLaunch.SECRET_VARIABLE;
import static io.dispatchery.api.settings.StandardSettings.SECRET_FILE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** What both ends of a connection must know. It never crosses the wire, and {@code toString} hides it. */
public final class Secret {
    private static final String ALGORITHM = "HmacSHA256";

    private final String text;

    private Secret(String text) {
        this.text = text;
    }

    public static Secret of(String text) {
        if (text.isBlank()) {
            throw new DispatcheryException("the secret is empty; use a long random text");
        }
        return new Secret(text);
    }

    /** 256 random bits. */
    public static Secret random() {
        byte[] bits = new byte[32];
        new SecureRandom().nextBytes(bits);
        return new Secret(HexFormat.of().formatHex(bits));
    }

    /** The secret in the file that {@code secret.file} names, or else in {@code DISPATCHERY_SECRET}. */
    public static Optional<Secret> configured(Settings settings) {
        String file = settings.get(SECRET_FILE);
        if (!file.isEmpty()) {
            return Optional.of(read(file));
        }
        String variable = System.getenv(SECRET_VARIABLE);
        return variable == null || variable.isBlank() ? Optional.empty() : Optional.of(new Secret(variable.strip()));
    }

    private static Secret read(String file) {
        String text;
        try {
            text = Files.readString(Path.of(file)).strip();
        } catch (IOException | InvalidPathException e) {
            throw new DispatcheryException(
                    "cannot read the secret from " + file + " (" + e.getClass().getSimpleName() + "); set "
                            + SECRET_FILE.key() + " to a readable text file",
                    e);
        }
        if (text.isEmpty()) {
            throw new DispatcheryException("the secret file " + file + " is empty; put a long random text in it");
        }
        return new Secret(text);
    }

    public String reveal() {
        return text;
    }

    /**
     * Finding the algorithms takes a new JVM some 50 ms, which another thread can spend before the first handshake. It is
     * no pool's thread, since an interrupt while the JDK reads its crypto policy would break that for the whole JVM.
     */
    public static void prepareOn(ThreadFactory threads) {
        threads.newThread(() -> random().sign(new byte[0])).start();
    }

    /** The HMAC-SHA256 of a message under this secret. */
    byte[] sign(byte[] message) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(text.getBytes(UTF_8), ALGORITHM));
            return mac.doFinal(message);
        } catch (GeneralSecurityException e) {
            throw new DispatcheryException("this JVM cannot prove the secret with " + ALGORITHM + ": " + e, e);
        }
    }

    @Override
    public String toString() {
        return "Secret[hidden]";
    }
}
