package io.sluice.function;

/** Something that a call needs is not to be had, so nothing was sent. The message is fit to show to users. */
final class Unsendable extends RuntimeException {
    Unsendable(String message) {
        super(message, null, false, false);
    }
}
