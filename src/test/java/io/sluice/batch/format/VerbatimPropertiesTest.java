package io.sluice.batch.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.json.Json;
import io.sluice.json.JsonView;
import io.sluice.json.VerbatimReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import tools.jackson.core.JsonToken;

class VerbatimPropertiesTest {
    @Property(tries = 300, seed = "1")
    void valuesComeBackAsWrittenWhereverTheStreamIsCut(
            @ForAll("values") List<String> values,
            @ForAll @IntRange(min = 1, max = 40) int piece,
            @ForAll boolean array)
            throws IOException {
        String text = array ? "[" + String.join(",", values) + "]" : String.join("\r\n", values);
        InputStream inPieces = new ByteArrayInputStream(("\uFEFF" + text).getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, piece));
            }

            @Override
            public synchronized int available() {
                return 0;
            }
        };

        List<String> read = new ArrayList<>();
        try (VerbatimReader json = new VerbatimReader(VerbatimReader.factory(1), new UploadText(inPieces, UTF_8))) {
            if (array) {
                json.next();
                json.passBracket();
            }
            for (JsonToken token = json.next(); token != null && token != JsonToken.END_ARRAY; token = json.next()) {
                read.add(json.value());
            }
        }

        assertThat(read).isEqualTo(values);
    }

    @Property(tries = 500, seed = "1")
    void aGuardedCellIsNoFormulaAndCanBeRestored(@ForAll("cells") String cell) {
        String guarded = Formulas.guard(cell);

        assertThat(Formulas.undoGuard(guarded)).isEqualTo(cell);
        assertThat(guarded.strip()).matches("(?s)|[^-+=@].*|[-+][0-9]+(\\.[0-9]+)?");
    }

    /** A space after the brace keeps an object from the quick way of splitting it. */
    @Property(tries = 500, seed = "1")
    void anObjectHasTheSameMembersHoweverItIsSplit(@ForAll("members") List<String> members) {
        String body = String.join(",", members) + "}";

        assertThat(membersOf("{" + body)).isEqualTo(membersOf("{ " + body));
    }

    private static List<String> membersOf(String json) {
        return JsonView.of(Json.of(json)).members().entrySet().stream()
                .map(member -> member.getKey() + "=" + member.getValue().json()
                        + member.getValue().isAmbiguous())
                .toList();
    }

    @Provide
    Arbitrary<List<String>> members() {
        Arbitrary<String> strings = Arbitraries.of("", "a", "a", "é", ",", "}", ":", "\"", "\\")
                .map(text -> Json.string(text).toString());
        Arbitrary<String> values =
                Arbitraries.oneOf(strings, strings, strings, Arbitraries.of("1", "{\"a\":\"b\"}", "[\"a\"]"));
        return strings.flatMap(key -> values.map(value -> key + ":" + value))
                .list()
                .ofMaxSize(4);
    }

    @Provide
    Arbitrary<String> cells() {
        return Arbitraries.strings().withChars("'=+-@ \t1.a").ofMaxLength(5);
    }

    @Provide
    Arbitrary<List<String>> values() {
        Arbitrary<String> scalars = Arbitraries.oneOf(
                Arbitraries.of("null", "true", "false", "0", "-0", "-0.0", "1E+400", "0.10", "\"😀\\ud800\""),
                Arbitraries.bigIntegers().map(String::valueOf),
                Arbitraries.bigDecimals().map(String::valueOf),
                Arbitraries.strings()
                        .withChars("a,é\"\\ ]\n")
                        .map(text -> Json.string(text).toString()));
        return Arbitraries.oneOf(
                        scalars,
                        scalars.list().ofMaxSize(3).map(String::valueOf),
                        scalars.map(value -> "{ \"k\":%s,\n\"k\" : [%s]}".formatted(value, value)))
                .list()
                .ofMaxSize(20);
    }
}
