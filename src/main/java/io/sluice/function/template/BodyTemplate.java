package io.sluice.function.template;

import io.sluice.json.Json;
import io.sluice.json.JsonView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** JSON whose strings are templates. A string that is one placeholder takes the value's own type. */
public final class BodyTemplate {
    private final List<Function<JsonView, String>> pieces = new ArrayList<>();
    private boolean readsItem;

    public BodyTemplate(JsonNode body) {
        add("function.body", body);
    }

    public boolean readsItem() {
        return readsItem;
    }

    public Json render(JsonView item) {
        StringBuilder json = new StringBuilder();
        for (Function<JsonView, String> piece : pieces) {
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
