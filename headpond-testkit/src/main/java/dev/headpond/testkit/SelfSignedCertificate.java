package dev.headpond.testkit;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A certificate for localhost and 127.0.0.1 and its key, as PEM files, with sockets that trust it. */
record SelfSignedCertificate(Path certificate, Path key, SocketFactory sockets) {
    private static final String ALIAS = "server";
    private static final String STORE_PASSWORD = "temporary";

    static SelfSignedCertificate generate(ServerHome home) {
        return Unchecked.get(() -> {
            try {
                KeyStore store =
                        KeyStore.getInstance(keytool(home.file("keys.p12")).toFile(), password());
                return new SelfSignedCertificate(
                        writePem(
                                home.file("certificate.pem"),
                                "CERTIFICATE",
                                store.getCertificate(ALIAS).getEncoded()),
                        writePem(
                                home.file("key.pem"),
                                "PRIVATE KEY",
                                store.getKey(ALIAS, password()).getEncoded()),
                        trusting(store));
            } catch (GeneralSecurityException e) {
                throw new IOException("Could not read the generated certificate", e);
            }
        });
    }

    private static char[] password() {
        return STORE_PASSWORD.toCharArray();
    }

    private static Path keytool(Path store) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-alias", ALIAS));
        command.addAll(List.of("-dname", "CN=localhost", "-ext", "SAN=dns:localhost,ip:" + Loopback.HOST));
        command.addAll(List.of("-keystore", store.toString(), "-storepass", STORE_PASSWORD));
        int status = new ProcessBuilder(command)
                .redirectError(Redirect.DISCARD)
                .start()
                .waitFor();
        if (status != 0) {
            throw new IOException("keytool could not generate a certificate; its exit status was " + status);
        }
        return store;
    }

    private static Path writePem(Path file, String label, byte[] content) throws IOException {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        return Files.writeString(file, "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
    }

    private static SocketFactory trusting(KeyStore store) throws GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context.getSocketFactory();
    }
}
