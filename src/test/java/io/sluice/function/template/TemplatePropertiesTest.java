package io.sluice.function.template;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.common.Problem;
import io.sluice.json.Json;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.json.JsonMapper;

class TemplatePropertiesTest {
    private static final JsonMapper MAPPER = JsonMapper.shared();

    @Provide
    Arbitrary<String> awkward() {
        return Arbitraries.of(
                        "{", "}", "(", ")", "a", "item", "number:", ".", "/", "?", "&", "=", "#", "%", "+", " ", "\"",
                        "\\", "\n", "\0", "é", "😀")
                .list()
                .ofMaxSize(8)
                .map(pieces -> String.join("", pieces));
    }

    @Provide
    Arbitrary<List<String>> awkwardList() {
        return awkward().list().ofMaxSize(4);
    }

    @Property(seed = "1", tries = 500)
    void literalsAndValuesComeOutAsTheyWentIn(
            @ForAll("awkwardList") List<String> literals, @ForAll("awkward") String value) {
        String template = literals.stream().map(TemplatePropertiesTest::escape).collect(joining("{v}"));

        assertThat(Template.parse("t", template).render(item(value))).isEqualTo(String.join(value, literals));
    }

    @Property(seed = "2", tries = 2_000)
    void anyTextIsEitherRefusedOrParsedWithNothingLost(@ForAll("awkward") String text) {
        Template template;
        try {
            template = Template.parse("t", text);
        } catch (Problem refusal) {
            assertThat(text).containsAnyOf("{", "}");
            return;
        }
        assertThat(template.pieces().stream()
                        .map(part -> part instanceof Placeholder placeholder
                                ? "{" + placeholder.written() + "}"
                                : escape(((Template.Literal) part).text()))
                        .collect(joining()))
                .isEqualTo(text);
    }

    @Property(seed = "3", tries = 500)
    void noValueChangesTheShapeOfAUrl(@ForAll("awkward") String value) {
        Assume.that(!List.of("", ".", "..").contains(value));

        URI url = URI.create(UrlTemplate.parse("t", "http://127.0.0.1/a/{v}/z?q={v}", Scope.URL)
                .target()
                .render(item(value)));

        assertThat(url.normalize().getRawPath().split("/", -1))
                .extracting(segment -> URLDecoder.decode(segment, UTF_8))
                .containsExactly("", "a", value, "z");
        assertThat(url.getRawQuery().split("[&=]", -1))
                .extracting(piece -> URLDecoder.decode(piece, UTF_8))
                .containsExactly("q", value);
    }

    @Property(seed = "4", tries = 500)
    void noValueChangesTheShapeOfABody(@ForAll("awkward") String value) {
        Json body = Json.of(BodyType.JSON
                .parse("t", MAPPER.valueToTree(List.of("{v}", "<{v}>")), Scope.BODY)
                .render(item(value)));

        assertThat(MAPPER.readValue(body.bytes(), String[].class)).containsExactly(value, "<" + value + ">");
    }

    private static Json item(String value) {
        return new Json(MAPPER.writerWithDefaultPrettyPrinter().writeValueAsBytes(Map.of("v", value)));
    }

    private static String escape(String literal) {
        return literal.codePoints()
                .mapToObj(c -> c == '{' ? "{(}" : c == '}' ? "{)}" : Character.toString(c))
                .collect(joining());
    }
}
