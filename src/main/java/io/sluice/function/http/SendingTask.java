package io.sluice.function.http;

import io.sluice.function.Task;

/** What a function's call, inquiry and probe have in common, so that a pool treats them as one backend's. */
interface SendingTask extends Task {
    /** The heap that the JDK's buffers take for one TLS connection. */
    int TLS_BYTES = 48 * 1024;

    HttpSender sender();

    @Override
    default String backend() {
        return sender().backend();
    }

    @Override
    default boolean asksBeforeSending() {
        return true;
    }

    @Override
    default int bytesPerCall() {
        return sender().origin().scheme().equals("https") ? TLS_BYTES : 0;
    }
}
