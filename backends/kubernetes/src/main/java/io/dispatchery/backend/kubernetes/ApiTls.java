package io.dispatchery.backend.kubernetes;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.dispatchery.api.DispatcheryException;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.Utils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpClient;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** TLS as a kubeconfig describes it. The client library ignores {@code tls-server-name}, and takes any PKCS #8 key for RSA. */
final class ApiTls {
    private static final Pattern PKCS8 = Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)");

    private ApiTls() {}

    /** Returns a factory of clients that do the configuration's TLS, and removes from it what the library would trip over. */
    static JdkHttpClientFactory takeOver(Config config) {
        SSLContext context = context(config);
        config.setTlsServerName(null);
        config.setClientKeyData(null);
        config.setClientKeyFile(null);
        return new JdkHttpClientFactory() {
            @Override
            protected void additionalConfig(HttpClient.Builder builder) {
                builder.sslContext(context);
            }
        };
    }

    private static SSLContext context(Config config) {
        try {
            SSLContext context = SSLUtils.sslContext(keyManagers(config), SSLUtils.trustManagers(config));
            String name = config.getTlsServerName();
            return name == null || name.isEmpty() ? context : NamedServerEngine.context(context, name);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new DispatcheryException(
                    "cannot use the kubeconfig's certificates, client key or tls-server-name (" + e + ")", e);
        }
    }

    private static KeyManager[] keyManagers(Config config) throws IOException, GeneralSecurityException {
        Matcher pem = PKCS8.matcher(new String(read(config.getClientKeyData(), config.getClientKeyFile()), US_ASCII));
        if (!pem.find()) {
            return SSLUtils.keyManagers(config);
        }
        Certificate[] chain = CertificateFactory.getInstance("X.509")
                .generateCertificates(
                        new ByteArrayInputStream(read(config.getClientCertData(), config.getClientCertFile())))
                .toArray(Certificate[]::new);
        if (chain.length == 0) {
            throw new IOException("the client key has no certificate");
        }
        PrivateKey own = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
                .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.group(1))));
        char[] noPassword = {};
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setKeyEntry("client", own, noPassword, chain);
        KeyManagerFactory factory = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        factory.init(store, noPassword);
        return factory.getKeyManagers();
    }

    private static byte[] read(@Nullable String data, @Nullable String file) throws IOException {
        return Utils.isNullOrEmpty(data) && Utils.isNullOrEmpty(file)
                ? new byte[0]
                : CertUtils.getInputStreamFromDataOrFile(data, file).readAllBytes();
    }
}
