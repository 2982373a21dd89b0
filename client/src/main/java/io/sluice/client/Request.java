package io.sluice.client;

import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What to send, and whether it may be sent again. It is filled in by one thread, before it is first sent. */
final class Request {
    static final String JSON = "application/json";

    final String method;
    final Map<String, String> headers = new HashMap<>();
    final Effect effect;
    String target;
    BodyPublisher body = BodyPublishers.noBody();

    @Nullable
    String idempotencyKey;

    /** How much longer than usual the server may stay silent. */
    Duration extraTime = Duration.ZERO;

    @Nullable
    Spool upload;

    long uploadSize;
    boolean downloads;

    /** What the request does, which decides what happens when its answer is lost. */
    enum Effect {
        /** It changes nothing, or nothing that the caller must know of if it fails. */
        HARMLESS,
        /** It makes a change that a repeat does not make twice. */
        REPEATABLE,
        /** A repeat could undo or redo something that has happened since. */
        ONCE
    }

    Request(String method, String path, Effect effect) {
        this.method = method;
        this.target = path;
        this.effect = effect;
        headers.put("Accept", JSON);
    }

    static Request get(String path) {
        return new Request("GET", path, Effect.HARMLESS);
    }

    /** Leaves out a null value. */
    Request query(String name, @Nullable Object value) {
        if (value != null) {
            target = Urls.withQuery(target, name, value);
        }
        return this;
    }

    Request query(Map<String, ?> parameters) {
        parameters.forEach(this::query);
        return this;
    }

    Request header(String name, String value) {
        headers.put(name, value);
        return this;
    }

    Request json(Object value) {
        return jsonText(Urls.requireUnicode(JsonText.write(value)));
    }

    Request jsonText(String json) {
        body = BodyPublishers.ofString(json);
        return header("Content-Type", JSON);
    }

    Request upload(Spool content, long size, String mediaType) {
        upload = content;
        uploadSize = size;
        return header("Content-Type", mediaType);
    }

    /** A 200 answer goes to a {@link Spool}, and not to the heap. */
    Request download(String mediaType) {
        downloads = true;
        return header("Accept", mediaType);
    }

    /** Makes up a key if there is none. */
    Request idempotencyKey(@Nullable String key) {
        idempotencyKey = key == null ? UUID.randomUUID().toString() : key;
        return header("Idempotency-Key", idempotencyKey);
    }

    Request mayTake(Duration longer) {
        extraTime = longer;
        return this;
    }
}
