package io.sluice.function.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.sluice.function.http.client.Unsendable;
import io.sluice.function.run.FunctionFields;
import io.sluice.function.template.Scope;
import io.sluice.function.template.Template;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.util.Base64;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.boot.ssl.pem.PemContent;

/**
 * How a function signs its requests.
 *
 * @param secret the name of the secret that holds the key
 */
record Signing(Algorithm algorithm, String secret, Template text, Encoding encoding) {
    enum Algorithm {
        HMAC_SHA256,
        HMAC_SHA512,
        RSA_SHA256
    }

    enum Encoding {
        HEX,
        BASE64
    }

    private interface Key {
        byte[] sign(byte[] text) throws GeneralSecurityException, CloneNotSupportedException;
    }

    static Signing of(HttpFields.Sign given) {
        return new Signing(
                FunctionFields.required("sign.algorithm", given.algorithm()),
                FunctionFields.required("sign.secret", given.secret()),
                Template.parse(
                        "function.sign.text", requireNonNullElse(given.text(), "{request:body}"), Scope.SIGNED_TEXT),
                requireNonNullElse(given.encoding(), Encoding.HEX));
    }

    /** Reads the key once, and returns what turns a text into its signature. Any thread may use that. */
    UnaryOperator<String> signer(String keyText) {
        Key key = key(keyText);
        return signed -> {
            try {
                byte[] signature = key.sign(signed.getBytes(UTF_8));
                return encoding == Encoding.HEX
                        ? HexFormat.of().formatHex(signature)
                        : Base64.getEncoder().encodeToString(signature);
            } catch (GeneralSecurityException | CloneNotSupportedException e) {
                throw unusable();
            }
        };
    }

    private Key key(String keyText) {
        try {
            return switch (algorithm) {
                case HMAC_SHA256 -> hmac("HmacSHA256", keyText);
                case HMAC_SHA512 -> hmac("HmacSHA512", keyText);
                case RSA_SHA256 -> rsa(keyText);
            };
        } catch (GeneralSecurityException | RuntimeException e) {
            throw unusable();
        }
    }

    private static Key hmac(String name, String keyText) throws GeneralSecurityException {
        Mac keyed = Mac.getInstance(name);
        keyed.init(new SecretKeySpec(keyText.getBytes(UTF_8), name));
        return text -> ((Mac) keyed.clone()).doFinal(text);
    }

    private static Key rsa(String pem) throws GeneralSecurityException {
        PrivateKey key = PemContent.of(pem).getPrivateKey();
        // A key of another kind is refused now, not at the first call.
        Signature.getInstance("SHA256withRSA").initSign(key);
        return text -> {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(key);
            signature.update(text);
            return signature.sign();
        };
    }

    /** Leaves out the cause, whose message could quote the key. */
    private Unsendable unusable() {
        return new Unsendable("sluice.secrets." + secret
                + (algorithm == Algorithm.RSA_SHA256
                        ? " must be an RSA private key in PEM, with no passphrase."
                        : " cannot be used as an HMAC key."));
    }
}
