package io.sluice.bench;

import java.util.Locale;
import java.util.Optional;

/** An HTTP/1.1 request or response, read with as little work as possible. Each char stands for one byte. */
record Message(String head, String body) {
    private static final String LAST_CHUNK = "0\r\n\r\n";

    /** The message that the text holds, once all of it has come. */
    static Optional<Message> parse(String text) {
        int blank = text.indexOf("\r\n\r\n");
        if (blank < 0) {
            return Optional.empty();
        }
        Message message = new Message(text.substring(0, blank + 2), text.substring(blank + 4));
        if (!message.header("Transfer-Encoding").isEmpty()) {
            return joinChunks(message.body).map(body -> new Message(message.head, body));
        }
        String length = message.header("Content-Length");
        return length.isEmpty() || message.body.length() >= Integer.parseInt(length)
                ? Optional.of(message)
                : Optional.empty();
    }

    private static Optional<String> joinChunks(String chunks) {
        StringBuilder body = new StringBuilder();
        int at = 0;
        while (!chunks.startsWith(LAST_CHUNK, at)) {
            int data = chunks.indexOf('\n', at) + 1;
            int end = data == 0 ? chunks.length() : data + Integer.parseInt(chunks, at, data - 2, 16);
            if (end + 2 > chunks.length()) {
                return Optional.empty();
            }
            body.append(chunks, data, end);
            at = end + 2;
        }
        return Optional.of(body.toString());
    }

    /** Empty if there is none. */
    String header(String name) {
        String value = between(head, name + ": ", '\r');
        return value.isEmpty() ? between(head, name.toLowerCase(Locale.ROOT) + ": ", '\r') : value;
    }

    /** The first JSON string of that name; empty if there is none. */
    String field(String name) {
        return between(body, '"' + name + "\":\"", '"');
    }

    /** The first JSON number of that name, which must not be its object's last member. */
    String number(String name) {
        return between(body, '"' + name + "\":", ',');
    }

    Message expect(int status) {
        return expect(status, "");
    }

    Message expect(int status, String text) {
        if (Integer.parseInt(head, 9, 12, 10) != status || !body.contains(text)) {
            throw new AssertionError("Expected %d %s but got %s%s".formatted(status, text, head, body));
        }
        return this;
    }

    private static String between(String text, String opening, char closing) {
        int at = text.indexOf(opening);
        int start = at + opening.length();
        return at < 0 ? "" : text.substring(start, text.indexOf(closing, start));
    }
}
