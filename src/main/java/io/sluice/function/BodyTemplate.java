package io.sluice.function;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** JSON whose strings are templates. A string that is one placeholder takes the value's own type. */
final class BodyTemplate {
    private final List<Function<Value, String>> pieces = new ArrayList<>();
    private boolean readsItem;

    BodyTemplate(JsonNode body) {
        add("function.body", body);
    }

    boolean readsItem() {
        return readsItem;
    }

    Json render(Value item) {
        StringBuilder json = new StringBuilder();
        for (Function<Value, String> piece : pieces) {
            json.append(piece.apply(item));
        }
        return Json.of(json.toString());
    }

    private void add(String field, JsonNode node) {
        if (node.isObject()) {
            addFixed("{");
            String comma = "";
            for (Map.Entry<String, JsonNode> member : node.properties()) {
                addFixed(comma + Json.string(member.getKey()) + ":");
                add(field + "." + member.getKey(), member.getValue());
                comma = ",";
            }
            addFixed("}");
        } else if (node.isArray()) {
            addFixed("[");
            for (int i = 0; i < node.size(); i++) {
                addFixed(i == 0 ? "" : ",");
                add(field + "[" + i + "]", node.get(i));
            }
            addFixed("]");
        } else if (node.isString()) {
            addString(Template.parse(field, node.stringValue()));
        } else {
            addFixed(node.isNull() ? "null" : node.asString());
        }
    }

    private void addString(Template template) {
        readsItem |= template.readsItem();
        if (!template.readsItem()) {
            addFixed(Json.string(template.render(Json.of("null"))).toString());
        } else if (template.parts().size() == 1 && template.parts().getFirst() instanceof Placeholder only) {
            pieces.add(only::json);
        } else {
            pieces.add(item -> Json.string(template.render(item)).toString());
        }
    }

    private void addFixed(String json) {
        pieces.add(_ -> json);
    }
}
