package io.sluice.function.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.common.Problem;
import io.sluice.function.template.Template.Literal;
import io.sluice.function.template.Template.Piece;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Makes a template of a form. Names and values are percent-encoded, so no value can add a field. */
final class FormBodyTemplate {
    private FormBodyTemplate() {}

    static Template parse(String setting, JsonNode body, Scope scope) {
        if (!body.isObject()) {
            throw Problem.badRequest(setting + " must be an object of templates, since the bodyType is form.");
        }
        List<Piece> pieces = new ArrayList<>();
        body.forEachEntry((name, value) -> {
            if (value.isContainer() || value.isNull()) {
                throw Problem.badRequest(setting + "." + name + " must be a string, a number or a boolean, since a form"
                        + " is flat. Write nested fields as your backend names them, such as \"metadata[order]\".");
            }
            pieces.add(new Literal((pieces.isEmpty() ? "" : "&") + encode(name) + "="));
            pieces.addAll(Template.parse(setting + "." + name, value.asString(), scope)
                    .escaped(FormBodyTemplate::encode, (text, _) -> encode(text))
                    .pieces());
        });
        return new Template(pieces);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
