package io.sluice.function.http.client;

/** A secret, token or SSL bundle is unavailable, so the call was not sent. The message is safe to show to users. */
public final class Unsendable extends RuntimeException {
    public Unsendable(String message) {
        super(message, null, false, false);
    }
}
