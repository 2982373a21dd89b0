package io.sluice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpHeaders;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/** What Sluice answered. */
public record Answer(int status, HttpHeaders headers, String body) {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    public JsonNode json() {
        return JSON.readTree(body);
    }

    /** The value at a JSON pointer, as text. It must be there. */
    public String text(String pointer) {
        return json().requiredAt(pointer).asString();
    }

    public long number(String pointer) {
        return json().requiredAt(pointer).asLong();
    }

    public String header(String name) {
        return headers.firstValue(name).orElse(null);
    }

    public Answer expect(int expected) {
        assertThat(status).as("the status of %s", body).isEqualTo(expected);
        return this;
    }

    /** Asserts a problem with that status and code, whose detail has all those words. */
    public Answer expectProblem(int expected, String code, String... words) {
        expect(expected);
        assertThat(header("Content-Type")).startsWith("application/problem+json");
        assertThat(text("/code")).isEqualTo(code);
        for (String word : words) {
            assertThat(text("/detail")).contains(word);
        }
        return this;
    }
}
