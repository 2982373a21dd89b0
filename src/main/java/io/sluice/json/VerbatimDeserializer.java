package io.sluice.json;

import java.io.StringWriter;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.json.JsonMapper;

/**
 * Binds a request's field to a {@link Json} whose numbers are as they were written. Read as a tree, {@code 0.00000001}
 * in a body template would reach the backend as {@code 1E-8}.
 */
public final class VerbatimDeserializer extends ValueDeserializer<Json> {
    @Override
    public Json deserialize(JsonParser in, DeserializationContext context) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JsonMapper.shared().createGenerator(text)) {
            do {
                if (in.currentToken().isNumeric()) {
                    out.writeNumber(in.getString());
                } else {
                    out.copyCurrentEvent(in);
                }
            } while (!out.streamWriteContext().inRoot() && in.nextToken() != null);
        }
        return Json.of(text.toString());
    }

    @Override
    public Json getNullValue(DeserializationContext context) {
        return Json.NULL;
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) {
        return null;
    }
}
