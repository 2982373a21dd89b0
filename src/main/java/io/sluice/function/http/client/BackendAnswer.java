package io.sluice.function.http.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Text;
import io.sluice.function.Outcome;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpResponse;
import org.jspecify.annotations.Nullable;

/** A backend's HTTP response, with as much of its body as was read. */
public final class BackendAnswer {
    private final HttpResponse head;
    private final byte[] body;

    public BackendAnswer(HttpResponse head, byte[] body) {
        this.head = head;
        this.body = body;
    }

    public int status() {
        return head.getCode();
    }

    public String text() {
        return withoutByteOrderMark(new String(body, charset()));
    }

    public boolean beginsLikeJson() {
        String text = text().stripLeading();
        return text.startsWith("{") || text.startsWith("[");
    }

    public int bodyBytes() {
        return body.length;
    }

    /** The whole characters in that many bytes of the body. */
    public String beginning(int bytes) {
        return withoutByteOrderMark(Text.beginning(body, bytes, charset()));
    }

    /**
     * The Retry-After header; null if absent or unreadable. A date is compared with the answer's Date, if it has one.
     */
    public @Nullable Duration retryAfter() {
        Header header = head.getFirstHeader(HttpHeaders.RETRY_AFTER);
        if (header == null) {
            return null;
        }
        long seconds;
        if (header.getValue().matches("[0-9]+(\\.[0-9]+)?")) {
            seconds = (long) Math.ceil(Double.parseDouble(header.getValue()));
        } else {
            Instant date = DateUtils.parseStandardDate(header.getValue());
            if (date == null) {
                return null;
            }
            Instant now =
                    Objects.requireNonNullElseGet(DateUtils.parseStandardDate(head, HttpHeaders.DATE), Instant::now);
            seconds = date.getEpochSecond() - now.getEpochSecond();
        }
        return Duration.ofSeconds(Math.clamp(seconds, 0, Outcome.NotApplied.LONGEST_RETRY_AFTER.toSeconds()));
    }

    private Charset charset() {
        Header type = head.getFirstHeader(HttpHeaders.CONTENT_TYPE);
        try {
            return type == null || type.getValue().indexOf(';') < 0
                    ? UTF_8
                    : ContentType.getCharset(ContentType.parse(type.getValue()), UTF_8);
        } catch (IllegalArgumentException unknownCharset) {
            return UTF_8;
        }
    }

    private static String withoutByteOrderMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }
}
