package io.sluice.function.http.client;

/** Something that a call needs is not to be had, so nothing was sent. The message is fit to show to users. */
public final class Unsendable extends RuntimeException {
    public Unsendable(String message) {
        super(message, null, false, false);
    }
}
