package io.sluice.function.http;

import io.sluice.function.http.client.BackendAnswer;
import io.sluice.json.Json;
import io.sluice.json.JsonView;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** An answer as rules read it. Its body is parsed when a rule first needs it, and only once. */
final class AnswerBody {
    /** More than is kept as output, so that a rule can still judge a long answer. */
    static final int MOST_BYTES = 1024 * 1024;

    private static final ObjectReader READER = JsonMapper.shared()
            .reader()
            .with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
            .with(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final int status;
    private final String text;
    private final boolean whole;
    private @Nullable JsonNode json;
    private @Nullable Document xml;
    private boolean xmlWasParsed;

    AnswerBody(BackendAnswer answer) {
        status = answer.status();
        text = answer.text().stripLeading();
        whole = answer.isWhole() && answer.bodyBytes() <= MOST_BYTES;
    }

    /** An answer as an item keeps it. */
    AnswerBody(int status, Json output) {
        this.status = status;
        JsonView value = JsonView.of(output);
        text = (value.isString() ? value.text() : output.toString()).stripLeading();
        whole = true;
    }

    int status() {
        return status;
    }

    /** Whether it begins with one of these characters, or too little of it was read to tell. */
    boolean mayBeginWith(String characters) {
        return text.isEmpty() ? !whole : characters.indexOf(text.charAt(0)) >= 0;
    }

    /** The missing node if the body cannot be read as JSON. */
    JsonNode json() {
        if (json == null) {
            try {
                json = whole ? READER.readTree(text) : MissingNode.getInstance();
            } catch (JacksonException | NumberFormatException e) {
                json = MissingNode.getInstance();
            }
        }
        return json;
    }

    /** Null if the body cannot be read as XML. */
    @Nullable
    Document xml() {
        if (!xmlWasParsed) {
            xmlWasParsed = true;
            xml = whole && text.startsWith("<") ? XmlParser.parse(text) : null;
        }
        return xml;
    }
}
