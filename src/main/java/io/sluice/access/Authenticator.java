package io.sluice.access;

import jakarta.servlet.http.HttpServletRequest;

/** Decides who a request is from. Both methods refuse by throwing a {@link io.sluice.common.Problem}. */
sealed interface Authenticator permits OpenAuthenticator, TokenAuthenticator {
    /** Checks every request, those for public pages too. */
    default void screen(HttpServletRequest request) {}

    Bearer identify(HttpServletRequest request);
}
