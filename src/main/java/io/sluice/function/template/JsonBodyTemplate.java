package io.sluice.function.template;

import io.sluice.function.template.Template.JsonValue;
import io.sluice.function.template.Template.Literal;
import io.sluice.function.template.Template.Piece;
import io.sluice.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Makes a template of a JSON body, each of whose strings may have placeholders. */
final class JsonBodyTemplate {
    private final Scope scope;
    private final List<Piece> pieces = new ArrayList<>();

    private JsonBodyTemplate(Scope scope) {
        this.scope = scope;
    }

    /** A template that renders as well-formed JSON, whatever the item's values are. */
    static Template parse(String setting, JsonNode body, Scope scope) {
        JsonBodyTemplate template = new JsonBodyTemplate(scope);
        template.add(setting, body);
        return new Template(template.pieces);
    }

    private void add(String setting, JsonNode node) {
        if (node.isObject()) {
            pieces.add(new Literal("{"));
            String comma = "";
            for (Map.Entry<String, JsonNode> member : node.properties()) {
                pieces.add(new Literal(comma + Json.string(member.getKey()) + ":"));
                add(setting + "." + member.getKey(), member.getValue());
                comma = ",";
            }
            pieces.add(new Literal("}"));
        } else if (node.isArray()) {
            pieces.add(new Literal("["));
            for (int i = 0; i < node.size(); i++) {
                pieces.add(new Literal(i == 0 ? "" : ","));
                add(setting + "[" + i + "]", node.get(i));
            }
            pieces.add(new Literal("]"));
        } else if (node.isString()) {
            addString(Template.parse(setting, node.stringValue(), scope));
        } else {
            pieces.add(new Literal(node.isNull() ? "null" : node.asString()));
        }
    }

    /** A string that is just one placeholder takes the type of the item's value, so it need not stay a string. */
    private void addString(Template text) {
        if (text.pieces().size() == 1 && text.pieces().getFirst() instanceof Placeholder only) {
            pieces.add(new JsonValue(only));
        } else {
            pieces.add(new Literal("\""));
            pieces.addAll(
                    text.escaped(Json::escape, (value, _) -> Json.escape(value)).pieces());
            pieces.add(new Literal("\""));
        }
    }
}
