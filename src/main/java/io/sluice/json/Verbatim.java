package io.sluice.json;

import java.io.StringWriter;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.json.JsonMapper;

/**
 * A field's value with its numbers as they were written. Through a tree, {@code 0.00000001} in a body template would
 * reach the backend as {@code 1E-8}.
 *
 * @param json null for a JSON null
 */
@JsonDeserialize(using = Verbatim.Reader.class)
public record Verbatim(@Nullable Json json) {
    static final class Reader extends ValueDeserializer<Verbatim> {
        @Override
        public Verbatim deserialize(JsonParser in, DeserializationContext context) {
            StringWriter text = new StringWriter();
            try (JsonGenerator out = JsonMapper.shared().createGenerator(text)) {
                for (JsonToken token = in.currentToken(); ; token = in.nextToken()) {
                    if (token.isNumeric()) {
                        out.writeNumber(in.getString());
                    } else {
                        out.copyCurrentEvent(in);
                    }
                    if (out.streamWriteContext().inRoot()) {
                        break;
                    }
                }
            }
            return new Verbatim(Json.of(text.toString()));
        }

        @Override
        public Verbatim getNullValue(DeserializationContext context) {
            return new Verbatim(null);
        }

        @Override
        public @Nullable Object getAbsentValue(DeserializationContext context) {
            return null;
        }
    }
}
