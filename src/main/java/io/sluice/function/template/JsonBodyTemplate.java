package io.sluice.function.template;

import io.sluice.function.template.Template.Encoded;
import io.sluice.function.template.Template.Literal;
import io.sluice.function.template.Template.Piece;
import io.sluice.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Makes a template of a JSON body, each of whose strings may have placeholders. */
public final class JsonBodyTemplate {
    public static final String CONTENT_TYPE = "application/json";

    private JsonBodyTemplate() {}

    /** A template that renders as well-formed JSON, whatever the item's values are. */
    public static Template parse(JsonNode body) {
        List<Piece> pieces = new ArrayList<>();
        add("function.body", body, pieces);
        return new Template(pieces);
    }

    private static void add(String field, JsonNode node, List<Piece> pieces) {
        if (node.isObject()) {
            pieces.add(new Literal("{"));
            String comma = "";
            for (Map.Entry<String, JsonNode> member : node.properties()) {
                pieces.add(new Literal(comma + Json.string(member.getKey()) + ":"));
                add(field + "." + member.getKey(), member.getValue(), pieces);
                comma = ",";
            }
            pieces.add(new Literal("}"));
        } else if (node.isArray()) {
            pieces.add(new Literal("["));
            for (int i = 0; i < node.size(); i++) {
                pieces.add(new Literal(i == 0 ? "" : ","));
                add(field + "[" + i + "]", node.get(i), pieces);
            }
            pieces.add(new Literal("]"));
        } else if (node.isString()) {
            pieces.add(string(Template.parse(field, node.stringValue())));
        } else {
            pieces.add(new Literal(node.isNull() ? "null" : node.asString()));
        }
    }

    /** A string that is just one placeholder takes the type of the item's value, so it need not stay a string. */
    private static Piece string(Template text) {
        if (!text.readsItem()) {
            return new Literal(Json.string(text.render(Json.NULL)).toString());
        } else if (text.pieces().size() == 1 && text.pieces().getFirst() instanceof Placeholder only) {
            return new Encoded(only::json, only.fields());
        }
        return new Encoded(item -> Json.string(text.render(item)).toString(), text.fields());
    }
}
