package io.sluice.batch;

import io.sluice.batch.format.Spool;
import io.sluice.common.Problem;
import io.sluice.json.BadJson;
import io.sluice.json.Json;
import io.sluice.json.VerbatimReader;
import java.io.IOException;
import java.io.Reader;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.ObjectReader;

/** Reads a batch written as one JSON object, whose items may come before or after its other fields. */
final class JsonBody {
    private static final JsonFactory FACTORY = VerbatimReader.factory(2);
    private static final String SHAPE = "The body must be one JSON object, such as {\"items\": [1, 2, 3], ...}."
            + " For one item a line, send \"Content-Type: application/x-ndjson\".";

    private JsonBody() {}

    static BatchDefinition read(Reader text, Spool items, ObjectReader fieldsReader) throws IOException {
        Set<String> seen = new HashSet<>();
        StringJoiner fields = new StringJoiner(",", "{", "}");
        Json function = null;
        try (VerbatimReader json = new VerbatimReader(FACTORY, text)) {
            if (json.next() != JsonToken.START_OBJECT) {
                throw Problem.badRequest(SHAPE);
            }
            json.passBracket();
            for (JsonToken token = json.next(); token != JsonToken.END_OBJECT; token = json.next()) {
                String name = BatchFields.requireKnown(json.name());
                if (!seen.add(name)) {
                    throw Problem.badRequest("The field \"" + name + "\" is given twice.");
                }
                switch (name) {
                    case "items" -> readItems(json, token, items);
                    case "function" -> function = token == JsonToken.VALUE_NULL ? null : Json.of(json.value());
                    default -> fields.add('"' + name + "\":" + json.value());
                }
            }
            if (json.next() != null) {
                throw Problem.badRequest(SHAPE);
            }
            if (items.count() == 0) {
                throw noItems();
            }
            return new BatchDefinition(fieldsReader.readValue(fields.toString()), function, null);
        } catch (VerbatimReader.TooLong e) {
            throw Problem.tooLarge("A field other than items must be at most 256 KiB.");
        } catch (StreamConstraintsException e) {
            throw Problem.badRequest("The JSON is past the limit on nesting, which is 100 levels for an item.");
        } catch (JacksonException e) {
            throw BadJson.explain(e, "");
        }
    }

    private static void readItems(VerbatimReader json, @Nullable JsonToken start, Spool items) throws IOException {
        if (start != JsonToken.START_ARRAY) {
            throw noItems();
        }
        json.passBracket();
        try {
            while (json.next() != JsonToken.END_ARRAY) {
                String item = json.value();
                items.add(json.line(), item);
            }
        } catch (VerbatimReader.TooLong e) {
            throw items.itemTooLarge(json.currentLine());
        }
        json.passBracket();
    }

    private static Problem noItems() {
        return Problem.badRequest("items must be an array of one or more values.");
    }
}
