package io.sluice.function.template;

import io.sluice.common.Problem;
import java.util.List;

/**
 * What a template may use besides the item. A request is made in the order URL, body, signature, headers, and each of
 * those can use only the parts that come before it.
 */
public record Scope(boolean secrets, List<String> requestParts, boolean answer) {
    public static final Scope ITEM = new Scope(false, List.of(), false);
    public static final Scope BASIC_AUTH = new Scope(true, List.of(), false);
    public static final Scope URL = new Scope(false, List.of("method", "timestamp", "nonce"), false);
    public static final Scope BODY = new Scope(true, List.of("method", "path", "timestamp", "nonce"), false);
    public static final Scope SIGNED_TEXT =
            new Scope(true, List.of("method", "path", "body", "bodySha256", "timestamp", "nonce"), false);
    static final Scope HEADER =
            new Scope(true, List.of("method", "path", "body", "bodySha256", "timestamp", "nonce", "signature"), false);

    public Scope withAnswer() {
        return new Scope(secrets, requestParts, true);
    }

    void admit(Placeholder placeholder) {
        Source source = placeholder.source();
        if (source == Source.SECRET && !secrets) {
            throw refusal(placeholder, ", which is for a function's headers, body, basicAuth and sign only");
        } else if (source == Source.ANSWER && !answer) {
            throw refusal(placeholder, ", which is for the url and body of confirm only");
        } else if (source == Source.REQUEST && !requestParts.contains(placeholder.name())) {
            throw refusal(placeholder, requestParts.isEmpty() ? "" : " other than " + String.join(", ", requestParts));
        }
    }

    private static Problem refusal(Placeholder placeholder, String more) {
        return Problem.badRequest(
                placeholder.setting() + " cannot use {" + placeholder.source().prefix() + "...}" + more + ".");
    }
}
